package message

import (
	"bytes"
	"cmp"
	"slices"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const maxProperties = 10_000

// schedulingPrefix begins the properties that Classic takes off a message once it has
// obeyed them. If they stayed, a consumer that passed it on would schedule it again.
const schedulingPrefix = "AMQ_SCHEDULED_"

// Parser reads messages, and keeps its room from one to the next.
type Parser struct {
	sections    sections
	annotations annotations
	fields      [fieldCount]codec.Value
	original    original
	scheduling  []semantics.Property
	signed      bool

	scratch, exact, stored []byte
}

// Parse splits a message up. The parser borrows the payload until Reset.
func (p *Parser) Parse(payload []byte) error {
	if err := p.sections.split(payload); err != nil {
		return err
	}
	list := p.sections.get(codec.Properties).value
	fields := list.List()
	if fields.Left() > fieldCount {
		return codec.Malformed("a message's properties section has %d fields", fields.Left())
	}
	p.original, p.signed = original{fields: byte(fields.Left())}, false
	for i := range p.fields {
		p.fields[i] = fields.Next()
		fields.Fail(p.fields[i].Check())
	}
	return cmp.Or(fields.Err(), p.annotations.read(p.sections.get(codec.MessageAnnotations).value))
}

// Sign follows Parse. It makes the field user-id, where JMS clients look for JMSXUserID, that
// of the login, and has an application property of that name left out.
func (p *Parser) Sign(user codec.Value) {
	p.fields[userID], p.signed = user, true
	p.original.fields, p.original.flags = max(p.original.fields, userID+1), p.original.flags|hadProperties
}

// Reset lets go of the payload, and of room that only a large message needs.
func (p *Parser) Reset() {
	if cap(p.scratch)+cap(p.exact)+cap(p.stored)+cap(p.annotations.others) > keptRoom {
		*p = Parser{}
	}
	p.sections, p.fields, p.original, p.scheduling = sections{}, [fieldCount]codec.Value{}, original{}, nil
}

// To is nil if the message names no destination. The kind is 0 if it names none.
func (p *Parser) To() (address []byte, kind semantics.Kind) { return p.text(to), p.annotations.toKind }

// ReplyTo is like To.
func (p *Parser) ReplyTo() (address []byte, kind semantics.Kind) {
	return p.text(replyTo), p.annotations.replyKind
}

// Value is the body, if that is an amqp-value.
func (p *Parser) Value() codec.Value { return p.sections.get(codec.AMQPValue).value }

func (p *Parser) text(field int) []byte {
	text, _ := p.fields[field].Text()
	return text
}

func (p *Parser) time(field int) int64 {
	millis, _ := p.fields[field].Integer()
	return max(0, millis)
}

// Fill completes a draft that has its destination and ReplyTo.
func (p *Parser) Fill(d *semantics.Draft, spoken *dialect.Dialect, now int64) error {
	if err := p.FillDelivered(d, now); err != nil {
		return err
	}
	d.DeliveryTime = cmp.Or(p.annotations.time, semantics.DeliveryTimeAfter(now, p.annotations.delay))
	kept := len(d.Properties)
	d.Properties = append(d.Properties, p.scheduling...)
	err := spoken.ReadTimingProperties(d, now)
	d.Properties = slices.Delete(d.Properties, kept, len(d.Properties))
	return err
}

// FillDelivered is Fill for a message from another broker, which has already obeyed its delays.
func (p *Parser) FillDelivered(d *semantics.Draft, now int64) error {
	d.ID, d.CorrelationID = idText(p.fields[messageID], false), idText(p.fields[correlationID], true)
	d.Type, d.ContentType = p.text(subject), p.text(contentType)
	d.Timestamp, d.Expiration = p.time(creationTime), p.time(absoluteExpiryTime)
	d.DeliveryTime = p.annotations.time
	p.readFields(d)
	footer := p.sections.get(codec.Footer).whole
	if err := cmp.Or(p.readHeader(d, now), p.readProperties(d), p.readBody(d), footer.Check()); err != nil {
		return err
	}
	o := &p.original
	p.scratch = p.annotations.appendOthers(p.scratch[:0])
	o.flags, o.items[otherAnnotations], o.items[footerSection] = o.flags|p.annotations.flags, p.scratch, footer
	p.stored = o.append(p.stored[:0])
	d.Original = p.stored
	return nil
}

func (p *Parser) readHeader(d *semantics.Draft, now int64) error {
	header := p.sections.get(codec.Header).value.List()
	d.Persistent = header.Bool()
	d.Priority = uint8(min(header.UintOr(semantics.DefaultPriority), semantics.MaxPriority))
	if ttl := header.UintOr(0); ttl > 0 && d.Expiration == 0 {
		d.Expiration = now + int64(ttl)
	}
	return header.Err()
}

// readFields adds the fields that are properties, and keeps those that the draft would not give back.
func (p *Parser) readFields(d *semantics.Draft) {
	o := &p.original
	if properties := p.sections.get(codec.Properties); properties.whole != nil {
		o.flags, o.items[propertiesOpening] = o.flags|hadProperties, properties.unlessCanonical(openProperties)
	}
	l := layout{Draft: d}
	for i := range propertyFields {
		if value := fieldValue(p.fields[propertyFields[i].field], propertyFields[i].code); value.Kind != selector.Null {
			d.Properties = append(d.Properties, semantics.Property{Name: propertyFields[i].name, Value: value})
			l.asFields[i] = &d.Properties[len(d.Properties)-1]
		} else {
			o.underived |= 1 << propertyFields[i].field
		}
	}
	for i, field := range p.fields {
		if field.IsNull() {
			o.underived |= 1 << i
		} else if p.scratch = l.appendField(p.scratch[:0], i); !bytes.Equal(p.scratch, field) {
			o.items[i] = field
		}
	}
}

func fieldValue(v codec.Value, code byte) selector.Value {
	if n, ok := v.Unsigned(); ok && code == codec.Uint {
		return selector.IntValue(int32(n))
	}
	if v.Type() == code && len(v.Content()) > 0 {
		return selector.StringValue(v.Content())
	}
	return selector.Value{}
}

func (p *Parser) readProperties(d *semantics.Draft) error {
	section, o := p.sections.get(codec.ApplicationProperties), &p.original
	if section.whole == nil {
		return nil
	}
	first := len(d.Properties)
	p.exact = p.exact[:0]
	items := section.value.Map()
	if count := items.Left() / 2; count > maxProperties {
		return codec.Malformed("a message has %d application properties; the limit is %d", count, maxProperties)
	}
	for items.Left() > 0 {
		key, value := items.Next(), items.Next()
		name, ok := key.Text()
		if !ok {
			items.Fail(codec.Malformed("the name of an application property is not a string"))
		}
		if p.signed && string(name) == semantics.PropertyUserID {
			continue
		}
		property := semantics.Property{Name: name, Value: propertyValue(value)}
		if hasPrefix(name, schedulingPrefix) || string(name) == dialect.BridgedDedupeID {
			p.scheduling = append(p.scheduling, property)
			continue
		}
		d.Properties = append(d.Properties, property)
		p.scratch = appendProperty(p.scratch[:0], &property)
		if !bytes.HasPrefix(p.scratch, key) || !bytes.Equal(p.scratch[len(key):], value) {
			p.exact = append(append(p.exact, key...), value...)
			items.Fail(cmp.Or(key.Check(), value.Check(), checkUnique(name, d.Properties[first:len(d.Properties)-1])))
		}
	}
	o.flags |= hadApplicationProperties
	o.items[applicationOpening], o.items[exactProperties] = section.unlessCanonical(openApplication), p.exact
	return items.Err()
}

// checkUnique guards an exact property, which is found again by its name.
func checkUnique(name []byte, earlier []semantics.Property) error {
	if slices.ContainsFunc(earlier, func(p semantics.Property) bool { return bytes.Equal(p.Name, name) }) {
		return codec.Malformed("a message has two application properties named %.80q", name)
	}
	return nil
}
