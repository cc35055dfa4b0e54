package stomp

import (
	"bytes"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// renderer writes the headers of MESSAGE frames.
type renderer struct {
	draft   semantics.Draft
	scratch []byte
}

func (r *renderer) appendHeaders(out []byte, version frame.Version, event *semantics.Event, m *semantics.Message) []byte {
	sub := event.Consumer.Label.(*subscription)
	out = append(out, sub.opening...)
	if sub.needsAck {
		out = append(appendAckToken(append(out, "ack:"...), event), '\n')
	}
	if event.Count == 1 {
		out = append(out, "redelivered:false\nJMSXDeliveryCount:1\n"...)
	} else {
		out = frame.AppendIntHeader(append(out, "redelivered:true\n"...), "JMSXDeliveryCount", int64(event.Count))
	}
	if !m.Shared() {
		return r.appendMessageHeaders(out, version, m)
	}
	if rendered := m.Rendered.Load(); rendered != nil && rendered.Format == any(version) {
		return append(out, rendered.Bytes...)
	}
	start := len(out)
	out = r.appendMessageHeaders(out, version, m)
	m.Rendered.CompareAndSwap(nil, &semantics.Rendering{Format: version, Bytes: bytes.Clone(out[start:])})
	return out
}

// appendMessageHeaders writes what is the same in each delivery of a message.
func (r *renderer) appendMessageHeaders(out []byte, version frame.Version, m *semantics.Message) []byte {
	d := &r.draft
	m.Unpack(d)
	defer d.Reset()
	r.scratch = append(append(r.scratch[:0], d.DestinationKind.Prefix()...), d.DestinationName...)
	out = frame.AppendHeader(out, version, "destination", r.scratch)
	out = frame.AppendHeader(out, version, "message-id", d.ID)
	out = frame.AppendIntHeader(out, "timestamp", d.Timestamp)
	out = frame.AppendIntHeader(out, "expires", d.Expiration)
	out = frame.AppendIntHeader(out, "priority", int64(d.Priority))
	if d.Persistent {
		out = append(out, "persistent:true\n"...)
	} else {
		out = append(out, "persistent:false\n"...)
	}
	out = appendIfPresent(out, version, "correlation-id", d.CorrelationID)
	out = appendIfPresent(out, version, "reply-to", d.ReplyTo)
	out = appendIfPresent(out, version, "type", d.Type)
	out = appendIfPresent(out, version, "content-type", d.ContentType)
	// ActiveMQ's clients tell text from bytes by the absence of this header.
	if d.BodyKind != semantics.TextBody || bytes.IndexByte(d.Body, 0) >= 0 {
		out = frame.AppendIntHeader(out, "content-length", int64(len(d.Body)))
	}
	for i := range d.Properties {
		p := &d.Properties[i]
		if clashes(d, p.Name) {
			continue
		}
		r.scratch = p.Value.AppendText(r.scratch[:0])
		out = frame.AppendHeader(out, version, p.Name, r.scratch)
	}
	return out
}

func appendIfPresent(out []byte, version frame.Version, name string, value []byte) []byte {
	if value == nil {
		return out
	}
	return frame.AppendHeader(out, version, name, value)
}

// clashes reports whether a property, such as one from a backend's native client,
// would pass for a header that the gateway sets. Some clients trim names.
func clashes(d *semantics.Draft, name []byte) bool {
	switch sendSpellings[string(bytes.TrimSpace(name))].role {
	case ignored, destination, contentLength, persistent, priority, timestamp, expiresAt:
		return true
	case correlationID:
		return d.CorrelationID != nil
	case replyTo:
		return d.ReplyTo != nil
	case messageType:
		return d.Type != nil
	case contentType:
		return d.ContentType != nil
	default:
		return false
	}
}
