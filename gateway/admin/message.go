package admin

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/jmsbody"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

var bodyKinds = []string{
	semantics.NoBody: "none", semantics.TextBody: "text", semantics.BytesBody: "bytes",
	semantics.MapBody: "map", semantics.StreamBody: "stream", semantics.ObjectBody: "object",
}

// messageOf borrows the draft's memory.
func messageOf(d *semantics.Draft) api.Message {
	m := api.Message{
		ID: d.ID, Destination: d.DestinationKind.Prefix() + string(d.DestinationName),
		CorrelationID: d.CorrelationID, ReplyTo: d.ReplyTo, Type: d.Type, ContentType: d.ContentType,
		Persistent: new(d.Persistent), Priority: new(d.Priority),
		Timestamp: d.Timestamp, Expiration: d.Expiration, DeliveryTime: d.DeliveryTime,
		BodyKind: bodyKinds[min(int(d.BodyKind), len(bodyKinds)-1)], Body: d.Body, BodySize: len(d.Body),
	}
	for _, p := range d.Properties {
		m.Properties = append(m.Properties, api.Property{Name: p.Name, Type: p.Value.Kind.String(), Value: p.Value.AppendText([]byte{})})
	}
	return m
}

// viewOf is a message for people to read: a map or a stream is JSON, and a long body is cut.
// It has memory of its own.
func viewOf(stored *semantics.Message, maxBody int) api.Message {
	var d semantics.Draft
	stored.Unpack(&d)
	body := jmsbody.AsJSON(d.BodyKind, d.Body)
	d.Body = cut(body, cmp.Or(maxBody, math.MaxInt))
	d.Message().Unpack(&d)
	m := messageOf(&d)
	if m.BodySize = len(body); !stored.HasBody() {
		m.BodySize = stored.BodySize()
	}
	m.Truncated = len(m.Body) < m.BodySize
	return m
}

// cut splits no character, which would make the rest of a text look binary.
func cut(body []byte, size int) []byte {
	if len(body) <= size {
		return body
	}
	for end := size; end >= 0 && end > size-utf8.UTFMax; end-- {
		if utf8.RuneStart(body[end]) && utf8.Valid(body[:end]) {
			return body[:end]
		}
	}
	return body[:size]
}

func setAttempts(m *api.Message, a semantics.Attempts) {
	m.Deliveries, m.Failures, m.RetryAt = a.Deliveries, a.Failures, a.RetryAt
}

// fill sets all of a draft that m has, but for the destination.
func fill(d *semantics.Draft, m *api.Message) (err error) {
	if m.Truncated {
		return invalid("the message is marked as truncated; fetch it again without max_body")
	}
	d.ID, d.CorrelationID, d.ReplyTo, d.Type, d.ContentType = m.ID, m.CorrelationID, m.ReplyTo, m.Type, m.ContentType
	d.Persistent, d.Priority = m.Persistent == nil || *m.Persistent, *cmp.Or(m.Priority, new(uint8(semantics.DefaultPriority)))
	d.Timestamp, d.Expiration, d.DeliveryTime = m.Timestamp, m.Expiration, m.DeliveryTime
	d.Body, d.Properties = m.Body, nil
	for _, p := range m.Properties {
		value, err := valueOf(p)
		if err != nil {
			return err
		}
		d.Properties = append(d.Properties, semantics.Property{Name: p.Name, Value: value})
	}
	d.BodyKind, err = bodyKindOf(m)
	return err
}

func bodyKindOf(m *api.Message) (semantics.BodyKind, error) {
	switch kind := slices.Index(bodyKinds, m.BodyKind); {
	case kind >= 0:
		return semantics.BodyKind(kind), nil
	case m.BodyKind != "":
		return 0, invalid("body_kind is %.40q, and must be one of %v", m.BodyKind, bodyKinds)
	case utf8.Valid(m.Body) && (m.ContentType == nil || semantics.IsTextual(m.ContentType)):
		return semantics.TextBody, nil
	}
	return semantics.BytesBody, nil
}

var numberBits = map[selector.Kind]int{selector.Byte: 8, selector.Short: 16, selector.Int: 32, selector.Long: 64, selector.Float: 32, selector.Double: 64}

func valueOf(p api.Property) (v selector.Value, err error) {
	for v.Kind.String() != cmp.Or(p.Type, selector.Untyped.String()) {
		if v.Kind++; v.Kind > selector.Untyped {
			return v, invalid("the property %.80q has the unknown type %.40q", p.Name, p.Type)
		}
	}
	switch v.Kind {
	case selector.Bool:
		var b bool
		b, err = strconv.ParseBool(string(p.Value))
		v = selector.BoolValue(b)
	case selector.Byte, selector.Short, selector.Int, selector.Long:
		var n int64
		n, err = strconv.ParseInt(string(p.Value), 10, numberBits[v.Kind])
		v.Bits = uint64(n)
	case selector.Float, selector.Double:
		var f float64
		f, err = strconv.ParseFloat(string(p.Value), numberBits[v.Kind])
		v.Bits = math.Float64bits(f)
	case selector.String, selector.Untyped:
		v.Text = p.Value
	}
	if err != nil {
		return v, invalid("the property %.80q is %.40q, which is no %s", p.Name, p.Value, v.Kind)
	}
	return v, nil
}
