package record

import (
	"bytes"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
)

func FuzzAnyRecordIsAMessage(f *testing.F) {
	ours := Public(adaptertest.Message("m", 3)).Headers
	f.Add(envelope.Header, ours[len(ours)-1].Value, []byte("key"), []byte("body"))
	f.Add(envelope.Header, []byte("damaged"), []byte{0xff}, []byte{0xff})
	f.Add(priority, []byte("high"), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, name string, value, key, body []byte) {
		r := &kgo.Record{Key: key, Value: body, Headers: []kgo.RecordHeader{{Key: name, Value: value}}}
		m := new(Decoder).Open(r, [16]byte{}, semantics.Destination{Kind: semantics.Queue, Name: "q"})
		again, err := OpenPrivate(Private(m))
		if err != nil || len(again.ID()) == 0 || !bytes.Equal(again.Body(), body) {
			t.Fatalf("the message has the head %q: %v", m.Head(), err)
		}
		if Size(Public(m)) > MostSize(m) {
			t.Errorf("the record takes %d bytes, and its bound is %d", Size(Public(m)), MostSize(m))
		}
	})
}

func FuzzCopy(f *testing.F) {
	f.Add(Pack(Public(adaptertest.Message("m", 3))))
	f.Add(Pack(&kgo.Record{Key: []byte("tombstone")}))
	f.Fuzz(func(t *testing.T, value []byte) {
		r, err := Unpack(value)
		if err != nil {
			return
		}
		if again, err := Unpack(Pack(r)); err != nil || !bytes.Equal(Pack(again), Pack(r)) || (again.Value == nil) != (r.Value == nil) {
			t.Errorf("%+v came back as %+v: %v", r, again, err)
		}
	})
}
