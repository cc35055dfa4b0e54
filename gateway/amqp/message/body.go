package message

import (
	"encoding/binary"
	"unicode/utf8"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/jmsbody"
	"jmsgate/semantics"
	"jmsgate/semantics/sized"
)

const javaObjectType = "application/x-java-serialized-object"

var errNotBinary = codec.Malformed("a data section does not hold a binary")

// readBody stores text and bytes plain, and any other body as its sections.
func (p *Parser) readBody(d *semantics.Draft) error {
	s, o := &p.sections, &p.original
	d.BodyKind = p.annotations.bodyKind
	if s.bodyCount == 0 {
		o.flags |= hadNoBody
		return nil
	}
	first := s.get(s.bodyKind)
	switch t := first.value.Type(); {
	case s.bodyKind == codec.Data && s.bodyCount > 1:
		return p.joinData(d)
	case s.bodyKind == codec.Data && t != codec.Binary8:
		return errNotBinary
	case s.bodyKind == codec.Sequence || t != codec.Binary8 && t != codec.String8 && t != codec.Null:
		return p.keepEncoded(d, t)
	case t == codec.Null:
		o.items[bodyOpening] = first.opening()
		return nil
	case t == codec.Binary8:
		d.Body = first.value.Content()
		d.BodyKind = binaryKind(d)
	default:
		if d.Body = first.value.Content(); d.BodyKind != semantics.ObjectBody {
			d.BodyKind = semantics.TextBody
		}
	}
	o.items[bodyOpening] = first.unlessCanonical(canonicalOpening(d.BodyKind))
	return first.value.Check()
}

// binaryKind goes by the annotation, which d has, and then by the content type.
func binaryKind(d *semantics.Draft) semantics.BodyKind {
	switch annotated := d.BodyKind; {
	case annotated == semantics.BytesBody, annotated == semantics.ObjectBody:
		return annotated
	case string(d.ContentType) == javaObjectType:
		return semantics.ObjectBody
	case (annotated == semantics.TextBody || semantics.IsTextual(d.ContentType)) && utf8.Valid(d.Body):
		return semantics.TextBody
	}
	return semantics.BytesBody
}

func canonicalOpening(kind semantics.BodyKind) []byte {
	if kind == semantics.TextBody {
		return openText
	}
	return openData
}

func (p *Parser) keepEncoded(d *semantics.Draft, valueType byte) error {
	d.Body, p.original.flags = p.sections.body, p.original.flags|encodedBody
	switch {
	case d.BodyKind == semantics.ObjectBody:
	case valueType == codec.List8:
		d.BodyKind = semantics.StreamBody
	case valueType == codec.Map8 && p.sections.bodyKind == codec.AMQPValue:
		d.BodyKind = semantics.MapBody
	default:
		d.BodyKind = semantics.ObjectBody
	}
	return p.sections.eachOfBody(func(s section) error { return s.whole.Check() })
}

func (p *Parser) joinData(d *semantics.Draft) error {
	var shape []byte
	d.Body = make([]byte, 0, len(p.sections.body))
	err := p.sections.eachOfBody(func(s section) error {
		switch {
		case s.value.Type() != codec.Binary8:
			return errNotBinary
		case len(shape) > MaxHeadSize:
			return codec.Malformed("a message has %d data sections, which is too many", p.sections.bodyCount)
		}
		d.Body = append(d.Body, s.value.Content()...)
		shape = binary.AppendUvarint(sized.Append(shape, s.opening()), uint64(len(s.value.Content())))
		return nil
	})
	d.BodyKind, p.original.items[dataSections] = binaryKind(d), shape
	return err
}

func (s *sections) eachOfBody(do func(section) error) (err error) {
	for rest := s.body; len(rest) > 0 && err == nil; {
		var next section
		next.whole, rest, _ = codec.Cut(rest) // split has been through it
		_, next.value = next.whole.Described()
		err = do(next)
	}
	return err
}

// appendBody appends what comes before the body, and returns that apart, so that it need not be copied.
// A native client may have put another body under a copy of the headers; that one goes as it is.
func (r *Renderer) appendBody(out []byte, d *semantics.Draft) (before, body []byte) {
	o := &r.original
	descriptor, code := splitOpening(o.items[bodyOpening], canonicalOpening(d.BodyKind))
	switch {
	case code == codec.Null && len(d.Body) == 0:
		return append(out, o.items[bodyOpening]...), nil
	case len(d.Body) == 0 && (o.has(hadNoBody) || d.BodyKind == semantics.NoBody):
		return out, nil
	case (o.has(encodedBody) || isStructured(d.BodyKind)) && jmsbody.IsAMQP(d.Body):
		return out, d.Body
	case o.items[dataSections] != nil:
		if !r.Audience.JMS { // which would keep only the last of several
			if split, ok := appendDataSections(out, o.items[dataSections], d.Body); ok {
				return split, nil
			}
		}
		descriptor, code = splitOpening(nil, openData)
	case code == codec.Null:
		descriptor, code = splitOpening(nil, canonicalOpening(d.BodyKind))
	}
	return codec.AppendLength(append(out, descriptor...), code, len(d.Body)), d.Body
}

func isStructured(kind semantics.BodyKind) bool {
	return kind == semantics.MapBody || kind == semantics.StreamBody
}

// encodeJSON encodes a map message that came as JSON. What is neither that nor AMQP becomes bytes.
func encodeJSON(d *semantics.Draft) {
	if !isStructured(d.BodyKind) || len(d.Body) == 0 || jmsbody.IsAMQP(d.Body) {
		return
	}
	if section, err := jmsbody.MapSection(d.Body); err == nil && d.BodyKind == semantics.MapBody {
		d.Body = section
	} else {
		d.BodyKind = semantics.BytesBody
	}
}

func appendDataSections(out, shape, body []byte) ([]byte, bool) {
	for len(shape) > 0 {
		own, rest := sized.Cut(shape)
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(body)) {
			return nil, false
		}
		descriptor, code := splitOpening(own, openData)
		out = append(codec.AppendLength(append(out, descriptor...), code, int(size)), body[:size]...)
		shape, body = rest[n:], body[size:]
	}
	return out, len(body) == 0
}
