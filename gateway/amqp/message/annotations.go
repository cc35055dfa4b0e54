package message

import (
	"encoding/binary"
	"slices"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

const (
	typeAnnotation  = "x-opt-jms-msg-type"
	toAnnotation    = "x-opt-jms-dest"
	replyAnnotation = "x-opt-jms-reply-to"
	timeAnnotation  = "x-opt-delivery-time"
	delayAnnotation = "x-opt-delivery-delay"
)

// bodyKinds are the kinds of body, by their number in an annotation.
var bodyKinds = [...]semantics.BodyKind{
	semantics.NoBody, semantics.ObjectBody, semantics.MapBody, semantics.BytesBody, semantics.StreamBody, semantics.TextBody,
}

// annotations are what the gateway reads of a message's.
type annotations struct {
	// flags say which of the kinds were given.
	flags             byte
	bodyKind          semantics.BodyKind
	toKind, replyKind semantics.Kind
	time, delay       int64

	// others are the keys and values that are not made again from the draft.
	others     []byte
	otherCount uint64
}

func (a *annotations) read(section codec.Value) error {
	*a = annotations{others: a.others[:0]}
	items := section.Map()
	for items.Left() > 0 {
		key, value := items.Next(), items.Next()
		if name, _ := key.Text(); !a.take(name, value) {
			a.others, a.otherCount = append(append(a.others, key...), value...), a.otherCount+2
			items.Fail(key.Check())
			items.Fail(value.Check())
		}
	}
	return items.Err()
}

// take reports whether the annotation is one that is made from the draft. A value of
// such a one that makes no sense is dropped: Qpid JMS could not read the message.
func (a *annotations) take(name []byte, value codec.Value) bool {
	n, ok := value.Integer()
	if !ok {
		n = -1
	}
	switch string(name) {
	case typeAnnotation:
		takeKind(a, hadTypeAnnotation, &a.bodyKind, bodyKinds[:], n)
	case toAnnotation:
		takeKind(a, hadToAnnotation, &a.toKind, Kinds[:], n)
	case replyAnnotation:
		takeKind(a, hadReplyAnnotation, &a.replyKind, Kinds[:], n)
	case timeAnnotation:
		a.time = max(0, n)
	case delayAnnotation:
		a.delay = n
		return false
	default:
		return false
	}
	return true
}

func takeKind[K any](a *annotations, flag byte, kind *K, byNumber []K, n int64) {
	if n >= 0 && n < int64(len(byNumber)) {
		a.flags, *kind = a.flags|flag, byNumber[n]
	}
}

func (a *annotations) appendOthers(dst []byte) []byte {
	if a.otherCount == 0 {
		return dst
	}
	return append(binary.AppendUvarint(dst, a.otherCount), a.others...)
}

// appendAnnotations appends the section, unless it would be empty.
func appendAnnotations(out []byte, d *semantics.Draft, flags byte, others []byte) []byte {
	before := len(out)
	out, start := codec.BeginCompound(codec.AppendDescriptor(out, codec.MessageAnnotations))
	count := 0
	add := func(flag byte, name string, number int) {
		if flags&flag != 0 {
			out, count = append(codec.AppendSymbol(out, name), codec.Byte, byte(number)), count+2
		}
	}
	add(hadTypeAnnotation, typeAnnotation, max(0, slices.Index(bodyKinds[:], d.BodyKind)))
	add(hadToAnnotation, toAnnotation, kindNumber(d.DestinationKind))
	if d.ReplyTo != nil {
		kind, _ := splitReplyTo(d.ReplyTo)
		add(hadReplyAnnotation, replyAnnotation, kindNumber(kind))
	}
	if d.DeliveryTime != 0 {
		out, count = codec.AppendLong(codec.AppendSymbol(out, timeAnnotation), d.DeliveryTime), count+2
	}
	if n, size := binary.Uvarint(others); size > 0 {
		out, count = append(out, others[size:]...), count+int(n)
	}
	if count == 0 {
		return out[:before]
	}
	return codec.EndCompound(out, start, codec.Map8, count)
}
