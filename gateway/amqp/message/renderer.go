package message

import (
	"bytes"
	"math"
	"slices"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

// keptRoom bounds the buffers that are kept from one message to the next.
const keptRoom = 16 << 10

// Audience is what an encoding depends on beside the message.
type Audience struct {
	// JMS clients learn the kind of an address from an annotation.
	JMS bool
	// DefaultKind is what a bare address means when another client sends to it.
	DefaultKind semantics.Kind
	// TrueTo has the field to name the message's destination, whatever the sender put there.
	TrueTo bool
}

// TrueToCapability asks for Audience.TrueTo in a source. A bridge that maps a wildcard needs it.
const TrueToCapability = "jmsgate:true-to"

// Encoded is a message in three parts, of which only the first is the renderer's memory.
type Encoded [3][]byte

// Size is that of all the parts.
func (e *Encoded) Size() int { return len(e[0]) + len(e[1]) + len(e[2]) }

// Renderer encodes messages for one audience, and keeps its room from one to the next.
type Renderer struct {
	Audience Audience

	draft    semantics.Draft
	original original
	layout   layout
	out      []byte
}

// sharedFormat marks a rendering that lacks only the header and the whole stored body.
type sharedFormat Audience

// Render gives an encoding that is valid until the next call. count is JMSXDeliveryCount.
func (r *Renderer) Render(m *semantics.Message, count uint32, now int64) Encoded {
	if cap(r.out) > keptRoom {
		r.out = nil
	}
	r.out = appendHeader(r.out[:0], m, count, now)
	if shared := m.Rendered.Load(); shared != nil {
		if format, ok := shared.Format.(sharedFormat); ok && format == sharedFormat(r.Audience) {
			r.out = append(r.out, shared.Bytes...)
			return Encoded{r.out, m.Body()}
		}
	}
	start := len(r.out)
	body, footer := r.appendSections(m)
	if m.Shared() && len(footer) == 0 && len(body) > 0 && &body[0] == &m.Body()[0] && m.Rendered.Load() == nil {
		m.Rendered.Store(&semantics.Rendering{Format: sharedFormat(r.Audience), Bytes: bytes.Clone(r.out[start:])})
	}
	return Encoded{r.out, body, footer}
}

// appendHeader gives the time that is left to live (part 3, §3.2.1).
func appendHeader(out []byte, m *semantics.Message, count uint32, now int64) []byte {
	out, start := codec.BeginCompound(codec.AppendDescriptor(out, codec.Header))
	out = append(codec.AppendBool(out, m.Persistent()), codec.Ubyte, m.Priority())
	if left := m.Expiration() - now; m.Expiration() != 0 && left <= math.MaxUint32 {
		out = codec.AppendUint(out, uint32(max(1, left)))
	} else {
		out = append(out, codec.Null)
	}
	out = codec.AppendUint(append(out, codec.False), max(count, 1)-1)
	return codec.EndCompound(out, start, codec.List8, 5)
}

func (r *Renderer) appendSections(m *semantics.Message) (body, footer []byte) {
	d, o := &r.draft, &r.original
	m.Unpack(d)
	encodeJSON(d)
	cameAsAMQP := o.read(d.Original)
	if r.Audience.JMS {
		o.flags |= hadToAnnotation | hadReplyAnnotation
		addJavaNames(d)
	} else if kind, _ := splitReplyTo(d.ReplyTo); !cameAsAMQP && kind != r.Audience.DefaultKind {
		o.items[replyTo] = appendText(nil, codec.String8, d.ReplyTo)
	}
	if r.Audience.TrueTo {
		o.overrule(to)
	}
	r.layout.pick(d, o)
	r.out = appendAnnotations(r.out, d, o.flags, o.items[otherAnnotations])
	r.out = r.appendApplicationProperties(r.appendProperties(r.out))
	r.out, body = r.appendBody(r.out, d)
	footer = o.items[footerSection]
	d.Reset()
	r.original = original{}
	return body, footer
}

func (r *Renderer) appendProperties(out []byte) []byte {
	o := &r.original
	if !o.has(hadProperties) {
		return out
	}
	descriptor, code := splitOpening(o.items[propertiesOpening], openProperties)
	out, start := codec.BeginCompound(append(out, descriptor...))
	for field := range int(o.fields) {
		switch {
		case o.items[field] != nil:
			out = append(out, o.items[field]...)
		case o.derives(field):
			out = r.layout.appendField(out, field)
		default:
			out = append(out, codec.Null)
		}
	}
	return endSection(out, start, code, int(o.fields))
}

func (r *Renderer) appendApplicationProperties(out []byte) []byte {
	o, properties, before := &r.original, r.draft.Properties, len(out)
	descriptor, code := splitOpening(o.items[applicationOpening], openApplication)
	out, start := codec.BeginCompound(append(out, descriptor...))
	exact, count := o.items[exactProperties], 0
	for i := range properties {
		p := &properties[i]
		if slices.Contains(r.layout.asFields[:], p) {
			continue
		}
		if size := exactSize(exact, p); size > 0 {
			out, exact = append(out, exact[:size]...), exact[size:]
		} else {
			out = appendProperty(out, p)
		}
		count += 2
	}
	if count == 0 && !o.has(hadApplicationProperties) {
		return out[:before]
	}
	return endSection(out, start, code, count)
}

// exactSize is that of the first key and value, if they are those of p.
func exactSize(entries []byte, p *semantics.Property) int {
	key, rest, err := codec.Cut(entries)
	if name, _ := key.Text(); err != nil || !bytes.Equal(name, p.Name) {
		return 0
	}
	value, _, err := codec.Cut(rest)
	if was := propertyValue(value); err != nil || was.Kind != p.Value.Kind || was.Bits != p.Value.Bits || !bytes.Equal(was.Text, p.Value.Text) {
		return 0
	}
	return len(key) + len(value)
}

func endSection(out []byte, start int, code byte, count int) []byte {
	switch {
	case code != codec.Null:
		return codec.EndCompound(out, start, code, count)
	case count == 0:
		return append(out[:start], codec.Null)
	default: // a dead letter has gained properties
		return codec.EndCompound(out, start, codec.Map8, count)
	}
}
