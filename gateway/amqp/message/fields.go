package message

import (
	"strconv"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// The fields of the properties section (part 3, §3.2.4).
const (
	messageID = iota
	userID
	to
	subject
	replyTo
	correlationID
	contentType
	contentEncoding
	absoluteExpiryTime
	creationTime
	groupID
	groupSequence
	replyToGroupID
	fieldCount
)

// propertyFields are the fields that everyone else knows as properties.
var propertyFields = [...]struct {
	field int
	name  []byte
	code  byte
}{
	{userID, []byte(semantics.PropertyUserID), codec.Binary8},
	{contentEncoding, []byte("content-encoding"), codec.Symbol8},
	{groupID, []byte(semantics.PropertyGroupID), codec.String8},
	{groupSequence, []byte("JMSXGroupSeq"), codec.Uint},
}

// layout is a draft, with the properties that belong in the properties section picked out.
type layout struct {
	*semantics.Draft
	asFields [len(propertyFields)]*semantics.Property
}

func (l *layout) pick(d *semantics.Draft, o *original) {
	*l = layout{Draft: d}
	for i := range propertyFields {
		if !o.derives(propertyFields[i].field) {
			continue
		}
		for at := range d.Properties {
			if p := &d.Properties[at]; string(p.Name) == string(propertyFields[i].name) {
				if fits(p.Value, propertyFields[i].code) {
					l.asFields[i] = p
				}
				break
			}
		}
	}
}

func fits(v selector.Value, code byte) bool {
	if code == codec.Uint {
		_, ok := sequenceOf(v)
		return ok
	}
	return len(v.Text) > 0
}

// sequenceOf gives a negative JMSXGroupSeq the same 32 bits, as Qpid JMS does.
func sequenceOf(v selector.Value) (n uint32, ok bool) {
	if v.Kind == selector.Int {
		return uint32(v.Bits), true
	}
	parsed, err := strconv.ParseInt(string(v.AppendText(nil)), 10, 32)
	return uint32(parsed), err == nil
}

// appendField appends the canonical encoding of a field.
func (l *layout) appendField(out []byte, field int) []byte {
	switch field {
	case messageID:
		return appendID(out, l.ID)
	case to:
		return appendAddress(out, l.DestinationKind, l.DestinationName)
	case subject:
		return appendText(out, codec.String8, l.Type)
	case replyTo:
		_, address := splitReplyTo(l.ReplyTo)
		return appendText(out, codec.String8, address)
	case correlationID:
		return appendID(out, l.CorrelationID)
	case contentType:
		return appendText(out, codec.Symbol8, l.ContentType)
	case absoluteExpiryTime:
		return appendTime(out, l.Expiration)
	case creationTime:
		return appendTime(out, l.Timestamp)
	}
	for i, p := range l.asFields {
		switch known := &propertyFields[i]; {
		case p == nil || known.field != field:
		case known.code == codec.Uint:
			n, _ := sequenceOf(p.Value)
			return codec.AppendUint(out, n)
		default:
			return appendText(out, known.code, p.Value.Text)
		}
	}
	return append(out, codec.Null)
}

func appendTime(out []byte, millis int64) []byte {
	if millis == 0 {
		return append(out, codec.Null)
	}
	return codec.AppendFixed(out, codec.Timestamp, uint64(millis))
}
