package semantics

import (
	"bytes"
	"testing"
)

func FuzzAStoredSeriesIsReadAsItWasWritten(f *testing.F) {
	f.Add(series{Repeat: Repeat{Times: 2, Period: 5, Cron: "* * * * *"}, left: 1}.encode())
	f.Add(series{Repeat: Repeat{Cron: "TZ=x * * * *"}}.encode())
	f.Add([]byte{repeatVersion})
	f.Fuzz(func(t *testing.T, stored []byte) {
		if s, ok := decodeSeries(stored); ok && !bytes.Equal(s.encode(), stored) {
			t.Errorf("%x was read as %+v", stored, s)
		}
		draft := Draft{ID: []byte("ID:1"), DeliveryTime: 1, series: stored}
		if due, _ := splitSeries(draft.Message(), 1); due.repeats() {
			t.Error("the copy that is due would be repeated too")
		}
	})
}
