package adaptertest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// Message makes a persistent message, whose body is Body(id, size).
func Message(id string, size int) *semantics.Message { return draft(id, size).Message() }

// NonPersistent is Message for one that need not outlive the process.
func NonPersistent(id string, size int) *semantics.Message {
	d := draft(id, size)
	d.Persistent = false
	return d.Message()
}

// Messages makes messages with the ids prefix0, prefix1 and so on.
func Messages(prefix string, count, size int) []*semantics.Message {
	messages := make([]*semantics.Message, count)
	for i := range messages {
		messages[i] = Message(fmt.Sprint(prefix, i), size)
	}
	return messages
}

// Body is bytes that depend on the id alone, and do not compress.
func Body(id string, size int) []byte {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(id))).Read(body) // it cannot fail
	return body
}

func draft(id string, size int) *semantics.Draft {
	return &semantics.Draft{
		DestinationKind: semantics.Queue,
		DestinationName: []byte("origin"),
		ID:              []byte(id),
		Persistent:      true,
		Priority:        semantics.DefaultPriority,
		Timestamp:       1_700_000_000_000,
		BodyKind:        semantics.BytesBody,
		Body:            Body(id, size),
	}
}

// elaborate has every header, and a property of each type, which plain text would lose.
func elaborate(id string) *semantics.Message {
	d := draft(id, 0)
	d.CorrelationID, d.ReplyTo = []byte("order 7"), []byte("/queue/replies")
	d.Type, d.ContentType = []byte{}, []byte("text/plain")
	d.Priority, d.Expiration, d.DeliveryTime = semantics.MaxPriority, 4_000_000_000_000, 1_700_000_000_001
	d.BodyKind, d.Body = semantics.TextBody, []byte("grüße")
	d.Properties = []semantics.Property{{Name: []byte("CC")}} // a name that RabbitMQ acts on
	d.Original = []byte("\x01\x00\xff as it came")
	var property semantics.Property
	property.Value.Text = []byte("12")
	for ; property.Value.Kind <= selector.Untyped; property.Value.Kind++ {
		property.Name = []byte(property.Value.Kind.String())
		d.Properties = append(d.Properties, property)
	}
	return d.Message()
}

func withOriginal(id string, size int) *semantics.Message {
	d := draft(id, 10)
	d.Original = Body(id, size)
	return d.Message()
}

// largestBody is the largest size, up to most, that a store accepts.
func largestBody(store semantics.Store, most int) int {
	d, zeros := draft("a long enough id", 0), make([]byte, most)
	return sort.Search(most, func(size int) bool {
		d.Body = zeros[:size+1]
		return store.Accepts(d.Message()) != nil
	})
}

// At returns the message with another destination.
func At(destination semantics.Destination, m *semantics.Message) *semantics.Message {
	var d semantics.Draft
	m.Unpack(&d)
	d.DestinationKind, d.DestinationName = destination.Kind, []byte(destination.Name)
	return d.Message()
}

// sortedHead is the head with its properties in order of name, and no body size.
func sortedHead(m *semantics.Message) []byte {
	var d semantics.Draft
	m.Unpack(&d)
	d.Body = nil
	slices.SortFunc(d.Properties, func(a, b semantics.Property) int { return bytes.Compare(a.Name, b.Name) })
	return d.Message().Head()
}

// Sends addresses each of the messages to all of the stores.
func Sends(messages []*semantics.Message, to ...semantics.Store) []semantics.Send {
	sends := make([]semantics.Send, len(messages))
	for i, message := range messages {
		sends[i] = semantics.Send{Message: message, To: to}
	}
	return sends
}
