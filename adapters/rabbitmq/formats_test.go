package rabbitmq

import (
	"maps"
	"slices"
	"testing"

	"jmsgate/semantics"
)

func TestMarksLoadInTheirOwnOrder(t *testing.T) {
	var written marks
	var bodies [][]byte
	a, b, want := &entry{identity: identity{1}}, &entry{identity: identity{2}}, semantics.Attempts{Deliveries: 2, Failures: 1, RetryAt: 9}
	for _, change := range []func(){
		func() { written.set(a, semantics.Attempts{Deliveries: 1}); written.set(b, want) },
		func() { written.set(a, want) },
		func() { written.set(b, semantics.Attempts{}) },
	} {
		change()
		w := written.beginWrite()
		bodies = append(bodies, w.messages[0].Body)
		written.endWrite(w, true)
	}
	var read marks
	for i, body := range slices.Backward(bodies) {
		if err := read.take(int64(i+1), body, nil, false, true); err != nil {
			t.Fatal(err)
		}
	}
	if read.finishLoading(); !maps.Equal(read.current, map[identity]semantics.Attempts{a.identity: want}) {
		t.Errorf("got %v", read.current)
	}
}

func FuzzMarks(f *testing.F) {
	f.Add(appendMark(nil, identity{1}, semantics.Attempts{Deliveries: 1}))
	f.Fuzz(func(t *testing.T, body []byte) {
		var m marks
		err := m.take(1, body, nil, false, true)
		if m.finishLoading(); len(m.current) > len(body)/markSize || err != nil && len(m.current) > 0 {
			t.Errorf("%d bytes gave %d marks and %v", len(body), len(m.current), err)
		}
	})
}
