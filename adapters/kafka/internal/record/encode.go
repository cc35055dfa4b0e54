// Package record turns messages into Kafka records and back.
package record

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
)

// The native headers that stand for JMS headers.
const (
	messageID     = "message-id"
	correlationID = "correlation-id"
	replyTo       = "reply-to"
	messageType   = "type"
	contentType   = "content-type"
	priority      = "priority"
	timestamp     = "timestamp"
	expires       = "expires"
	persistent    = "persistent"
)

const (
	// headHeader holds the head of a message in a private store.
	headHeader = "jmsgate-head"
	// groupProperty is the record's key.
	groupProperty = "JMSXGroupID"
	// untyped is the stored kind of a property that is plain text.
	untyped = 9
)

func reserved(name string) bool {
	switch name {
	case messageID, correlationID, replyTo, messageType, contentType, priority, timestamp, expires, persistent, envelope.Header:
		return true
	}
	return false
}

func needsEnvelope(p semantics.Property) bool {
	return p.Value.Kind != untyped || reserved(string(p.Name)) || !envelope.IsText(p.Value.Text)
}

// Private makes the record of a message that no native client reads.
func Private(m *semantics.Message) *kgo.Record {
	return &kgo.Record{Value: m.Body(), Headers: []kgo.RecordHeader{{Key: headHeader, Value: m.Head()}}}
}

// Public makes the record of a message in a client's queue or topic. The record's
// own timestamp is left to be the time of writing, which retention counts from.
func Public(m *semantics.Message) *kgo.Record {
	var d semantics.Draft
	m.Unpack(&d)
	b := builder{text: make([]byte, 0, 2*len(m.Head())), headers: make([]kgo.RecordHeader, 0, 4+len(d.Properties))}
	b.addJMSHeaders(&d)
	record := &kgo.Record{Value: d.Body}
	if len(d.Body) == 0 {
		if record.Value = []byte{}; d.BodyKind == semantics.NoBody {
			record.Value = nil // a tombstone
		}
	}
	for _, p := range d.Properties {
		switch name := string(p.Name); {
		case reserved(name):
		case p.Value.Kind == 0: // null
			b.headers = append(b.headers, kgo.RecordHeader{Key: name})
		case name == groupProperty:
			record.Key = b.take(p.Value.AppendText(b.text))
		default:
			b.add(name, b.take(p.Value.AppendText(b.text)))
		}
	}
	d.DestinationName = nil // the reader knows it
	b.add(envelope.Header, b.take(envelope.Append(b.text, d, needsEnvelope)))
	record.Headers = b.headers
	return record
}

// Grouped reports whether the record of m has a key.
func Grouped(m *semantics.Message) bool { return m.Field(groupProperty).Kind != 0 }

// builder cuts the values of headers from one buffer.
type builder struct {
	text    []byte
	headers []kgo.RecordHeader
}

func (b *builder) take(value []byte) []byte {
	b.text = value[len(value):]
	return value
}

func (b *builder) add(name string, value []byte) {
	if value != nil {
		b.headers = append(b.headers, kgo.RecordHeader{Key: name, Value: value})
	}
}

func (b *builder) addNumber(name string, n int64) {
	b.add(name, b.take(strconv.AppendInt(b.text, n, 10)))
}

func (b *builder) addJMSHeaders(d *semantics.Draft) {
	b.add(messageID, d.ID)
	b.add(correlationID, d.CorrelationID)
	b.add(replyTo, d.ReplyTo)
	b.add(messageType, d.Type)
	b.add(contentType, d.ContentType)
	b.addNumber(priority, int64(d.Priority))
	b.addNumber(timestamp, d.Timestamp)
	if d.Expiration != 0 {
		b.addNumber(expires, d.Expiration)
	}
	if !d.Persistent {
		b.add(persistent, []byte("false"))
	}
}

// batchOverhead is more than what a batch and its one record take beside their contents.
const batchOverhead = 256

// Size is no less than that of a batch with just this record.
func Size(r *kgo.Record) int {
	const lengths = 10
	size := batchOverhead + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += lengths + len(h.Key) + len(h.Value)
	}
	return size
}

// MostSize is no less than the Size of either record of m, and costs nothing.
func MostSize(m *semantics.Message) int { return 2*batchOverhead + m.BodySize() + 8*len(m.Head()) }
