package record

import (
	"bytes"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

func FuzzAnyRecordIsAMessage(f *testing.F) {
	ours := new(Encoder).Public(adaptertest.Message("m", 3)).Headers
	f.Add(envelope.Header, ours[len(ours)-1].Value, []byte("key"), []byte("body"))
	f.Add(envelope.Header, []byte("damaged"), []byte{0xff}, []byte{0xff})
	f.Add(envelope.Header, []byte(shortVersion+"z"), []byte{}, []byte{0xff})
	f.Add(priority, []byte("high"), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, name string, value, key, body []byte) {
		r := &kgo.Record{Key: key, Value: body, Headers: []kgo.RecordHeader{{Key: name, Value: value}}}
		m := new(Decoder).Open(r, [16]byte{}, queue)
		again, err := OpenPrivate(new(Encoder).Private(m))
		if err != nil || len(again.ID()) == 0 || !bytes.Equal(again.Body(), body) {
			t.Fatalf("the message has the head %q: %v", m.Head(), err)
		}
		if Size(new(Encoder).Public(m)) > MostSize(m) {
			t.Errorf("the record takes %d bytes, and its bound is %d", Size(new(Encoder).Public(m)), MostSize(m))
		}
	})
}

var queue = semantics.Destination{Kind: semantics.Queue, Name: "q"}

func envelopeOf(r *kgo.Record) string { return string(r.Headers[len(r.Headers)-1].Value) }

func FuzzMessageComesBackAsItWent(f *testing.F) {
	f.Add([]byte("id"), []byte{}, []byte("EU"), []byte{}, int64(0), int64(0), uint8(0))
	f.Add([]byte{0xff}, []byte{0}, []byte{0xff}, bytes.Repeat([]byte{0, 0xff}, 4096), int64(-1), int64(5), uint8(0))
	for bit := range 5 {
		f.Add([]byte("id"), []byte("order 7"), []byte{}, []byte{}, int64(7), int64(0), uint8(1<<bit))
	}
	var encoder Encoder
	f.Fuzz(func(t *testing.T, id, correlation, text, original []byte, expiration, delivery int64, bits uint8) {
		d := semantics.Draft{
			DestinationKind: queue.Kind, DestinationName: []byte(queue.Name), ID: append(id, '.'), CorrelationID: correlation,
			Timestamp: expiration / 2, Expiration: expiration, DeliveryTime: delivery, BodyKind: semantics.BytesBody, Body: text,
			Persistent: bits&1 != 0, AmbiguousID: bits&2 != 0, AudienceWhenDue: bits&4 != 0,
			Properties: []semantics.Property{textProperty("region", text), textProperty(semantics.PropertyGroupID, text)},
		}
		if bits&8 != 0 {
			d.Properties[0].Value.Kind = selector.String
		}
		if bits&16 != 0 {
			d.BodyKind = semantics.MapBody
		}
		if len(original) > 0 {
			d.Original = original
		}
		encoder.Reset()
		sent := d.Message()
		r := encoder.Public(sent)
		encoder.Public(adaptertest.Message("the next", 1))
		if got := new(Decoder).Open(r, [16]byte{}, queue); !bytes.Equal(got.Head(), sent.Head()) || !bytes.Equal(got.Body(), text) {
			t.Errorf("%q came back as %q, with the envelope %q", sent.Head(), got.Head(), envelopeOf(r))
		}
	})
}

func TestStoredEnvelopesOpen(t *testing.T) {
	want := adaptertest.At(queue, adaptertest.Message("m", 3))
	r := new(Encoder).Public(want)
	if got := envelopeOf(r); got != "2:2" {
		t.Errorf("a message that its plain headers hold has the envelope %q", got)
	}
	for _, stored := range []string{"2:2", "AQEEAgEAAAAAAGjlz4sBAAAAAAAAAAAAAAAAAAAAAAAAAQFtAA"} {
		r.Headers[len(r.Headers)-1].Value = []byte(stored)
		if got := new(Decoder).Open(r, [16]byte{}, queue); !bytes.Equal(got.Head(), want.Head()) {
			t.Errorf("the envelope %q gives the head %q, want %q", stored, got.Head(), want.Head())
		}
	}
}

func FuzzCopy(f *testing.F) {
	f.Add(Pack(new(Encoder).Public(adaptertest.Message("m", 3))))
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
