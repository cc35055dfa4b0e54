package stomp

import (
	"slices"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/jmsbody"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// Peer translates for a client of another broker, which reads MESSAGE frames and writes SEND.
type Peer struct {
	Version frame.Version
	Dialect *dialect.Dialect

	renderer renderer
}

// ReadMessage fills in all but the draft's destination and id. The draft borrows the frame.
func (p *Peer) ReadMessage(d *semantics.Draft, f *frame.Frame, now int64) error {
	var hs dialect.Headers
	_ = readMessageHeaders(d, &hs, f) // what no sender may ask of this gateway is here a mere property
	for _, role := range obeyed {
		hs[role] = dialect.Header{}
	}
	if h := hs[dialect.Transformation]; checkTransformation(h) != nil {
		d.Properties, hs[dialect.Transformation] = append(d.Properties, textProperty(h.Name, h.Value)), dialect.Header{}
	}
	if h := hs[dialect.User]; h.Present() {
		d.Properties = append(d.Properties, textProperty(h.Name, h.Value))
	}
	d.ReplyTo = hs[dialect.ReplyTo].Bytes()
	return readContent(d, f, &hs, p.Dialect, now)
}

// obeyed are the orders to a broker that has already delivered the message.
var obeyed = []dialect.Role{
	dialect.DeliverAt, dialect.DeliverAfter, dialect.RepeatPeriod, dialect.RepeatTimes, dialect.RepeatCron, dialect.DedupeID,
}

// AppendSend ends a SEND whose own headers the caller has written. It takes from the
// draft the properties that the broker would take for orders.
func (p *Peer) AppendSend(out []byte, d *semantics.Draft) []byte {
	d.Properties = slices.DeleteFunc(d.Properties, isOrder)
	body := d.Body
	if d.BodyKind == semantics.MapBody {
		body = jmsbody.AsJSON(d.BodyKind, body)
	}
	out = p.renderer.appendContentHeaders(out, style{p.Version, p.Dialect}, d, body)
	for i := range d.Properties {
		out = p.renderer.appendProperty(out, p.Version, d, &d.Properties[i])
	}
	return frame.AppendBody(out, body)
}

func isOrder(p semantics.Property) bool {
	spelling := dialect.OnSend.Of(p.Name)
	if spelling == nil {
		return len(p.Name) == 0
	}
	switch role := spelling.Role; role {
	case dialect.Transaction, dialect.DestinationType, dialect.BodyType, dialect.ExpiresAfter, dialect.MessageID:
		return true
	case dialect.Unsupported: // RabbitMQ would declare the queue by its arguments
		return p.Name[0] == 'x'
	default:
		return role != dialect.DedupeID && slices.Contains(obeyed, role)
	}
}
