// Package record turns messages into Kafka records and back.
package record

import (
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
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

// headHeader holds the head of a message in a private store.
const headHeader = "jmsgate-head"

func reserved(name string) bool {
	switch name {
	case messageID, correlationID, replyTo, messageType, contentType, priority, timestamp, expires, persistent, envelope.Header:
		return true
	}
	return false
}

func needsEnvelope(p semantics.Property) bool {
	return p.Value.Kind != selector.Untyped || reserved(string(p.Name)) || !envelope.IsText(p.Value.Text)
}

// Encoder cuts records from a few slices, which Reset lets it use again. A record
// shares the memory of its message.
type Encoder struct {
	records []kgo.Record
	headers []kgo.RecordHeader
	text    []byte

	draft semantics.Draft
	head  []byte
	names []string // of the last message's properties, which the next is likely to share
}

// Reset takes back every record that the encoder has made.
func (e *Encoder) Reset() {
	clear(e.records)
	clear(e.headers)
	e.draft.Reset()
	e.records, e.headers, e.text = e.records[:0], e.headers[:0], e.text[:0]
}

// Grow makes room for so many more records of a usual kind.
func (e *Encoder) Grow(records int) {
	const usualHeaders = 4
	e.records, e.headers = slices.Grow(e.records, records), slices.Grow(e.headers, records*usualHeaders)
}

// Private makes the record of a message that no native client reads.
func (e *Encoder) Private(m *semantics.Message) *kgo.Record {
	first := len(e.headers)
	e.add(headHeader, m.Head())
	return e.record(nil, m.Body(), first)
}

// Public makes the record of a message in a client's queue or topic. The record's
// own timestamp is left to be the time of writing, which retention counts from.
func (e *Encoder) Public(m *semantics.Message) *kgo.Record {
	d, first := &e.draft, len(e.headers)
	m.Unpack(d)
	e.addJMSHeaders(d)
	key := e.addProperties(d.Properties)
	if e.isPlain(m) {
		e.add(envelope.Header, e.take(appendShortEnvelope(e.text, d.BodyKind)))
	} else {
		sealed := *d
		sealed.DestinationName = nil // the reader knows it
		e.add(envelope.Header, e.take(envelope.Append(e.text, sealed, needsEnvelope)))
	}
	switch {
	case len(d.Body) > 0:
		return e.record(key, d.Body, first)
	case d.BodyKind == semantics.NoBody:
		return e.record(key, nil, first) // a tombstone
	}
	return e.record(key, []byte{}, first)
}

// LastIsAt reports whether the last message given to Public has the destination that a Decoder would give it.
func (e *Encoder) LastIsAt(at semantics.Destination) bool {
	return e.draft.DestinationKind == at.Kind && string(e.draft.DestinationName) == at.Name
}

// Grouped reports whether the record of m has a key.
func Grouped(m *semantics.Message) bool {
	return m.Field(semantics.PropertyGroupID).Kind != selector.Null
}

func (e *Encoder) record(key, value []byte, firstHeader int) *kgo.Record {
	e.records = append(e.records, kgo.Record{Key: key, Value: value, Headers: slices.Clip(e.headers[firstHeader:])})
	return &e.records[len(e.records)-1]
}

// take is given the text with something appended, and returns that.
func (e *Encoder) take(longer []byte) (value []byte) {
	value, e.text = longer[len(e.text):], longer
	return value
}

func (e *Encoder) add(name string, value []byte) {
	if value != nil {
		e.headers = append(e.headers, kgo.RecordHeader{Key: name, Value: value})
	}
}

func (e *Encoder) addNumber(name string, n int64) {
	e.add(name, e.take(strconv.AppendInt(e.text, n, 10)))
}

func (e *Encoder) addJMSHeaders(d *semantics.Draft) {
	e.add(messageID, d.ID)
	e.add(correlationID, d.CorrelationID)
	e.add(replyTo, d.ReplyTo)
	e.add(messageType, d.Type)
	e.add(contentType, d.ContentType)
	e.addNumber(priority, int64(d.Priority))
	e.addNumber(timestamp, d.Timestamp)
	if d.Expiration != 0 {
		e.addNumber(expires, d.Expiration)
	}
	if !d.Persistent {
		e.add(persistent, e.take(strconv.AppendBool(e.text, false)))
	}
}

func (e *Encoder) addProperties(properties []semantics.Property) (key []byte) {
	for i, p := range properties {
		if i == len(e.names) {
			e.names = append(e.names, "")
		}
		if e.names[i] != string(p.Name) {
			e.names[i] = string(p.Name)
		}
		switch name := e.names[i]; {
		case reserved(name):
		case p.Value.Kind == selector.Null:
			e.headers = append(e.headers, kgo.RecordHeader{Key: name})
		case name == semantics.PropertyGroupID:
			key = e.take(p.Value.AppendText(e.text))
		default:
			e.add(name, e.take(p.Value.AppendText(e.text)))
		}
	}
	return key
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
