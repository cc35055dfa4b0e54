package stomp

import (
	"bytes"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/jmsbody"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// style is all that the headers of a message depend on, beside the subscriber's echo.
type style struct {
	version frame.Version
	dialect *dialect.Dialect
}

// renderer writes the headers of MESSAGE frames.
type renderer struct {
	draft   semantics.Draft
	scratch []byte
}

// appendBrowseEnd writes the whole frame.
func appendBrowseEnd(out []byte, version frame.Version, event *semantics.Event) []byte {
	sub := event.Consumer.Label.(*subscription)
	out = frame.AppendHeader(append(out, sub.opening...), version, "destination", sub.destination)
	if sub.needsAck {
		out = append(appendAckToken(append(out, "ack:"...), event), '\n')
	}
	return frame.AppendBody(append(out, "message-id:0\nbrowser:end\n"...), nil)
}

// bodyOf gives a map or a stream as JSON.
func bodyOf(m *semantics.Message) []byte {
	if kind := m.BodyKind(); kind == semantics.MapBody || kind == semantics.StreamBody {
		return jmsbody.AsJSON(kind, m.Body())
	}
	return m.Body()
}

func (r *renderer) appendHeaders(out []byte, in style, event *semantics.Event, m *semantics.Message, body []byte) []byte {
	sub := event.Consumer.Label.(*subscription)
	out = append(out, sub.opening...)
	if sub.needsAck {
		out = append(appendAckToken(append(out, "ack:"...), event), '\n')
	}
	if event.Count == 1 {
		out = append(out, "redelivered:false\nJMSXDeliveryCount:1\n"...)
	} else {
		out = frame.AppendIntHeader(append(out, "redelivered:true\n"...), "JMSXDeliveryCount", int64(event.Count))
		if name := in.dialect.ReturnsHeader; name != "" {
			out = frame.AppendIntHeader(out, name, int64(event.Count)-1)
		}
	}
	if !m.Shared() || sub.echo != nil {
		return r.appendMessageHeaders(out, in, sub.echo, m, body)
	}
	if rendered := m.Rendered.Load(); rendered != nil && rendered.Format == any(in) {
		return append(out, rendered.Bytes...)
	}
	start := len(out)
	out = r.appendMessageHeaders(out, in, nil, m, body)
	m.Rendered.CompareAndSwap(nil, &semantics.Rendering{Format: in, Bytes: bytes.Clone(out[start:])})
	return out
}

// appendMessageHeaders writes what is the same in each delivery of a message.
func (r *renderer) appendMessageHeaders(out []byte, in style, echo *dialect.Echo, m *semantics.Message, body []byte) []byte {
	d, version := &r.draft, in.version
	properties := m.UnpackHeaders(d)
	defer d.Reset()
	r.scratch = in.dialect.AppendDestination(r.scratch[:0], echo, d.DestinationKind, d.DestinationName)
	out = frame.AppendHeader(out, version, "destination", r.scratch)
	out = frame.AppendHeader(out, version, "message-id", d.ID)
	out = r.appendContentHeaders(out, in, d, body)
	for p := range properties.All {
		out = r.appendProperty(out, version, d, &p)
	}
	return out
}

// appendContentHeaders writes what a MESSAGE and a SEND have in common, up to the properties.
func (r *renderer) appendContentHeaders(out []byte, in style, d *semantics.Draft, body []byte) []byte {
	version := in.version
	out = frame.AppendIntHeader(out, "timestamp", d.Timestamp/in.dialect.MillisPerTimestamp)
	out = frame.AppendIntHeader(out, "expires", d.Expiration)
	out = frame.AppendIntHeader(out, "priority", int64(d.Priority))
	if d.Persistent {
		out = append(out, "persistent:true\n"...)
	} else {
		out = append(out, "persistent:false\n"...)
	}
	out = appendIfPresent(out, version, "correlation-id", d.CorrelationID)
	if d.ReplyTo != nil {
		r.scratch = in.dialect.AppendReplyTo(r.scratch[:0], d.ReplyTo)
		out = frame.AppendHeader(out, version, "reply-to", r.scratch)
	}
	out = appendIfPresent(out, version, "type", d.Type)
	out = appendIfPresent(out, version, "content-type", d.ContentType)
	text := d.BodyKind == semantics.TextBody || d.BodyKind == semantics.MapBody || d.BodyKind == semantics.StreamBody
	if d.BodyKind == semantics.MapBody {
		out = frame.AppendHeader(out, version, "transformation", mapTransformation)
	}
	// ActiveMQ's clients tell text from bytes by the absence of this header.
	if !text || in.dialect.AlwaysSendsLength || in.dialect.SendsLengthFrom11 && version > frame.V10 && len(body) > 0 || bytes.IndexByte(body, 0) >= 0 {
		out = frame.AppendIntHeader(out, "content-length", int64(len(body)))
	}
	return out
}

func (r *renderer) appendProperty(out []byte, version frame.Version, d *semantics.Draft, p *semantics.Property) []byte {
	if clashes(d, p.Name) {
		return out
	}
	text := p.Value.Text
	if len(text) == 0 { // perhaps of another type
		r.scratch = p.Value.AppendText(r.scratch[:0])
		text = r.scratch
	}
	return frame.AppendHeader(out, version, p.Name, text)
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
	spelling := dialect.OnSend.Of(bytes.TrimSpace(name))
	if spelling == nil {
		return false
	}
	switch spelling.Role {
	case dialect.Ignored, dialect.Destination, dialect.ContentLength, dialect.Persistent, dialect.Priority, dialect.Timestamp, dialect.ExpiresAt:
		return true
	case dialect.User:
		return string(name) != semantics.PropertyUserID
	case dialect.Resent:
		return !spelling.PassedOn
	case dialect.CorrelationID:
		return d.CorrelationID != nil
	case dialect.ReplyTo:
		return d.ReplyTo != nil
	case dialect.MessageType:
		return d.Type != nil
	case dialect.ContentType:
		return d.ContentType != nil
	case dialect.Transformation:
		return d.BodyKind == semantics.MapBody
	default:
		return false
	}
}
