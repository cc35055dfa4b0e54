package message

import (
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

// Field is one of the properties section.
type Field int

var headerFields = map[dialect.Role]Field{
	dialect.MessageType: subject, dialect.ReplyTo: replyTo, dialect.CorrelationID: correlationID, dialect.ContentType: contentType,
	dialect.ExpiresAt: absoluteExpiryTime, dialect.ExpiresAfter: absoluteExpiryTime,
}

// FieldOf finds the field that carries a header or a property.
func FieldOf(role dialect.Role, name string) (field Field, found bool) {
	for _, known := range propertyFields {
		if string(known.name) == name {
			return Field(known.field), true
		}
	}
	field, found = headerFields[role]
	return field, found
}

// Overrule has the field made from the draft, whatever its sender had put there.
func (f Field) Overrule(d *semantics.Draft) {
	var o original
	if o.read(d.Original) {
		o.overrule(f)
		d.Original = o.append(nil)
	}
}

func (o *original) overrule(f Field) {
	o.flags, o.fields, o.items[f] = o.flags|hadProperties, max(o.fields, byte(f)+1), nil
	o.underived &^= 1 << f
}
