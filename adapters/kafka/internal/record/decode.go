package record

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// OpenPrivate is the reverse of Private. The message shares the record's memory.
func OpenPrivate(r *kgo.Record) (*semantics.Message, error) {
	if len(r.Headers) != 1 || r.Headers[0].Key != headHeader {
		return nil, errors.New("the record is not the gateway's")
	}
	if r.Value == nil {
		return semantics.DecodeMessage(r.Headers[0].Value, []byte{})
	}
	return semantics.DecodeMessage(r.Headers[0].Value, r.Value)
}

// Decoder makes a message of any record in a client's topic. It keeps its room
// between calls, so it serves one goroutine.
type Decoder struct {
	draft semantics.Draft
	name  []byte
	seen  map[string]bool
}

// Open decodes a record. One whose envelope is missing or damaged counts as native.
func (dec *Decoder) Open(r *kgo.Record, topicID [16]byte, at semantics.Destination) *semantics.Message {
	d := &dec.draft
	i := slices.IndexFunc(r.Headers, func(h kgo.RecordHeader) bool { return h.Key == envelope.Header })
	ours := i >= 0 && openEnvelope(d, r, r.Headers[i].Value)
	if !ours {
		readJMSHeaders(d, r)
	}
	if len(d.ID) == 0 {
		d.ID, d.AmbiguousID = fmt.Appendf(nil, "ID:%s:%x:%d:%d", r.Topic, topicID[:4], r.Partition, r.Offset), false
	}
	// A native program may have put another body under an envelope that it copied.
	if !ours || !fits(d.BodyKind, r.Value) {
		d.BodyKind = bodyKind(d.ContentType, r.Value)
	}
	dec.addProperties(r, ours)
	dec.name = append(dec.name[:0], at.Name...)
	d.DestinationKind, d.DestinationName, d.Body = at.Kind, dec.name, r.Value
	return d.Message()
}

func openEnvelope(d *semantics.Draft, r *kgo.Record, value []byte) bool {
	kind, short := openShortEnvelope(value)
	if !short {
		return envelope.Open(value, d) == nil
	}
	readJMSHeaders(d, r)
	d.BodyKind, d.AmbiguousID = kind, false
	return true
}

func readJMSHeaders(d *semantics.Draft, r *kgo.Record) {
	d.Reset()
	d.Persistent, d.Priority, d.Timestamp = true, semantics.DefaultPriority, max(0, r.Timestamp.UnixMilli())
	for _, h := range r.Headers {
		switch h.Key {
		case messageID:
			d.ID, d.AmbiguousID = envelope.Text(h.Value), true
		case correlationID:
			d.CorrelationID = envelope.Text(h.Value)
		case replyTo:
			d.ReplyTo = envelope.Text(h.Value)
		case messageType:
			d.Type = envelope.Text(h.Value)
		case contentType:
			d.ContentType = envelope.Text(h.Value)
		case persistent:
			d.Persistent = string(h.Value) != "false"
		case priority, timestamp, expires:
			readNumber(d, h)
		}
	}
}

// readNumber keeps as a property a header that is not the number its name suggests.
func readNumber(d *semantics.Draft, h kgo.RecordHeader) {
	switch n, err := strconv.ParseInt(string(h.Value), 10, 64); {
	case err != nil || n < 0 || h.Key == priority && n > semantics.MaxPriority:
		if !envelope.Carries(d.Properties, h.Key) {
			d.Properties = append(d.Properties, textProperty(h.Key, envelope.Text(h.Value)))
		}
	case h.Key == priority:
		d.Priority = uint8(n)
	case h.Key == timestamp:
		d.Timestamp = n
	default:
		d.Expiration = n
	}
}

// addProperties takes the last header of each name, as Kafka's own client does.
func (dec *Decoder) addProperties(r *kgo.Record, ours bool) {
	d := &dec.draft
	if dec.seen == nil {
		dec.seen = map[string]bool{}
	}
	clear(dec.seen)
	for _, p := range d.Properties {
		dec.seen[string(p.Name)] = true
	}
	carried := len(d.Properties)
	add := func(name string, value []byte) {
		if value == nil || reserved(name) || dec.seen[name] {
			return
		}
		if !ours {
			value = envelope.Text(value)
		}
		dec.seen[name], d.Properties = true, append(d.Properties, textProperty(name, value))
	}
	add(semantics.PropertyGroupID, r.Key)
	for _, h := range slices.Backward(r.Headers) {
		add(h.Key, h.Value)
	}
	slices.Reverse(d.Properties[carried:])
}

func textProperty(name string, value []byte) semantics.Property {
	return semantics.Property{Name: []byte(name), Value: selector.Value{Kind: selector.Untyped, Text: value}}
}

func fits(kind semantics.BodyKind, body []byte) bool {
	switch kind {
	case semantics.NoBody:
		return len(body) == 0
	case semantics.TextBody:
		return utf8.Valid(body)
	}
	return kind <= semantics.ObjectBody
}

func bodyKind(contentType, body []byte) semantics.BodyKind {
	switch {
	case body == nil:
		return semantics.NoBody
	case envelope.IsText(body) && (contentType == nil || semantics.IsTextual(contentType)):
		return semantics.TextBody
	}
	return semantics.BytesBody
}
