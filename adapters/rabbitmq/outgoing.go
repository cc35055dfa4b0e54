package rabbitmq

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
	"jmsgate/semantics/sized"
)

const (
	// headHeader has the head of a private store's message. It is empty if the head
	// is too large for a frame, and so comes before the body.
	headHeader = "jmsgate-head"
	// priorityHeader shows the priority also where the basic property is not set.
	priorityHeader = "JMSPriority"
	// contentEncoding is the property that stands for the basic one.
	contentEncoding = "content-encoding"
	// frameReserve leaves room for the basic properties, and for what the broker or a renewal adds.
	frameReserve = 3 << 10
	// maxHeaders does the same below the 8192 past which amqp091-go closes the connection that receives them.
	maxHeaders = 8000
)

func (r route) parcelOf(m *semantics.Message, draft *semantics.Draft) parcel {
	b := r.backend
	if r.name.Kind == semantics.Private {
		return parcel{key: r.native, content: b.privateForm(m)}
	}
	p := parcel{key: r.native, content: b.publicForm(m, draft)}
	if r.nativePriority {
		p.content.Priority = m.Priority()
	}
	if r.name.Kind == semantics.Topic {
		p.exchange = b.options.Exchange
	}
	return p
}

// inlineSize is what a private message's head adds to its body.
func (b *Backend) inlineSize(m *semantics.Message) int {
	if len(m.Head()) <= b.frameSize-frameReserve {
		return 0
	}
	return len(m.Head()) + 5
}

func (b *Backend) privateForm(m *semantics.Message) amqp.Publishing {
	head, body := m.Head(), m.Body()
	if b.inlineSize(m) > 0 {
		head, body = []byte{}, append(sized.Append(nil, head), body...)
	}
	return amqp.Publishing{Headers: amqp.Table{headHeader: head}, DeliveryMode: amqp.Persistent, Body: body}
}

// publicForm leaves out of the envelope what the native form has exactly, since the
// broker's work grows with the headers.
func (b *Backend) publicForm(m *semantics.Message, d *semantics.Draft) amqp.Publishing {
	m.Unpack(d)
	p := amqp.Publishing{
		MessageId: moveShort(&d.ID), CorrelationId: moveShort(&d.CorrelationID),
		Type: moveShort(&d.Type), ContentType: moveShort(&d.ContentType),
		ReplyTo: b.nativeReplyTo(d.ReplyTo), DeliveryMode: amqp.Transient,
		Headers: make(amqp.Table, len(d.Properties)+1), Body: d.Body,
	}
	if d.Persistent {
		p.DeliveryMode = amqp.Persistent
	}
	if d.Priority != semantics.DefaultPriority {
		p.Headers[priorityHeader] = int32(d.Priority)
	}
	if d.Timestamp > 0 {
		p.Timestamp = time.UnixMilli(d.Timestamp)
	}
	for _, property := range d.Properties {
		switch name, text := string(property.Name), property.Value.Text; {
		case name == contentEncoding && len(text) > 0 && len(text) <= maxShortString && utf8.Valid(text):
			p.ContentEncoding = string(text)
		case isPlainName(name):
			p.Headers[name] = nativeValue(property)
		}
	}
	d.DestinationName = nil
	var room [128]byte
	p.Headers[envelope.Header] = string(envelope.Append(room[:0], *d, needsEnvelope))
	return p
}

func needsEnvelope(p semantics.Property) bool {
	return p.Value.Kind != selector.Untyped || !isPlainName(string(p.Name)) || !envelope.IsText(p.Value.Text)
}

// isPlainName reports whether a header of that name is carried, and not acted on.
func isPlainName(name string) bool {
	switch name {
	case "", "CC", "BCC", priorityHeader, deliveryCountHeader, "x-acquired-count", envelope.Header, headHeader, heldHeader:
		return false
	}
	return len(name) <= maxShortString && utf8.ValidString(name)
}

// moveShort takes a header out of a draft if a basic property can hold it.
func moveShort(field *[]byte) string {
	text := *field
	if len(text) == 0 || len(text) > maxShortString || !utf8.Valid(text) {
		return ""
	}
	*field = nil
	return string(text)
}

// nativeReplyTo gives a queue's native name, which a native client can publish to as it is.
func (b *Backend) nativeReplyTo(replyTo []byte) string {
	if len(replyTo) == 0 {
		return ""
	}
	if name, isQueue := strings.CutPrefix(string(replyTo), semantics.Queue.Prefix()); isQueue {
		native, _ := NativeName(b.options, semantics.Destination{Kind: semantics.Queue, Name: name}) // empty if refused
		replyTo = []byte(native)
	}
	if string(replyTo) == "amq.rabbitmq.reply-to" { // the broker would close the channel
		return ""
	}
	return moveShort(&replyTo)
}

// checkHeaders guards the connection, which the broker closes if properties exceed a frame.
func (b *Backend) checkHeaders(m *semantics.Message) error {
	const greatestGrowth = 4 // a property may be both a header and in the envelope
	room := b.frameSize - frameReserve
	if greatestGrowth*len(m.Head()) <= room {
		return nil
	}
	headers := b.publicForm(m, new(semantics.Draft)).Headers
	if len(headers) > maxHeaders {
		return fmt.Errorf("the message has %d headers, and the limit on RabbitMQ is %d", len(headers), maxHeaders)
	}
	if size := fieldSize(headers); size > room {
		return fmt.Errorf("the headers take %d bytes on RabbitMQ, and one frame has room for %d", size, room)
	}
	return nil
}
