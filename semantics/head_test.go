package semantics_test

import (
	"bytes"
	"testing"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

func fullMessage() *semantics.Message {
	return (&semantics.Draft{
		DestinationKind: semantics.Topic, DestinationName: []byte("prices"), ID: []byte("ID:1"),
		CorrelationID: []byte("c"), ReplyTo: []byte("/queue/r"), Type: []byte{}, ContentType: []byte("text/plain"),
		Persistent: true, Priority: 9, Timestamp: 1, Expiration: 2, DeliveryTime: 3,
		Properties: []semantics.Property{
			{Name: []byte("text"), Value: selector.UntypedValue([]byte("12"))},
			{Name: []byte("number"), Value: selector.Value{Kind: selector.Long, Bits: 7}},
		},
		BodyKind: semantics.TextBody, Body: []byte("body"),
	}).Message()
}

func reencode(m *semantics.Message) *semantics.Message {
	var draft semantics.Draft
	m.Unpack(&draft)
	return draft.Message()
}

func TestAStoredMessageDecodesToItself(t *testing.T) {
	stored := fullMessage()
	m, err := semantics.DecodeMessage(stored.Head(), stored.Body())
	if err != nil {
		t.Fatal(err)
	}
	if again := reencode(m); !bytes.Equal(again.Head(), stored.Head()) || string(again.Body()) != "body" {
		t.Errorf("got %q and %q, want %q", again.Head(), again.Body(), stored.Head())
	}
	if m, err := semantics.DecodeMessage(stored.Head(), nil); err != nil || m.HasBody() || m.BodySize() != len("body") {
		t.Errorf("without its body: got %v, %v", m, err)
	}
	if _, err := semantics.DecodeMessage(stored.Head(), []byte("longer")); err == nil {
		t.Error("a body of another size was accepted")
	}
}

// Whatever DecodeMessage accepts must be safe to use, since nothing checks it again.
func FuzzDecodeMessage(f *testing.F) {
	seed := fullMessage()
	for length := range len(seed.Head()) + 1 {
		f.Add(seed.Head()[:length], seed.Body())
	}
	f.Fuzz(func(t *testing.T, head, body []byte) {
		m, err := semantics.DecodeMessage(head, body)
		if err != nil {
			return
		}
		var draft semantics.Draft
		m.Unpack(&draft)
		if draft.Priority > semantics.MaxPriority {
			t.Errorf("priority %d was accepted", draft.Priority)
		}
		for _, property := range draft.Properties {
			property.Value.AppendText(nil)
		}
		once := reencode(m)
		decoded, err := semantics.DecodeMessage(once.Head(), once.Body())
		if err != nil {
			t.Fatalf("what it encodes to is refused: %v", err)
		}
		if twice := reencode(decoded); !bytes.Equal(once.Head(), twice.Head()) {
			t.Errorf("encoded as %q, and then as %q", once.Head(), twice.Head())
		}
	})
}
