package amqp

import (
	"cmp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// sender is what a connection keeps from one message to the next, to allocate nothing.
type sender struct {
	parser message.Parser
	draft  semantics.Draft
	name   []byte
	// user is nil on a gateway that has no users.
	user codec.Value

	// The last addresses, and what they were read as.
	to, replyTo lastAddress
	targets     []semantics.Destination
	replyText   []byte
}

type lastAddress struct {
	text   string
	stated semantics.Kind
}

func (a lastAddress) is(address []byte, stated semantics.Kind) bool {
	return a.text == string(address) && a.stated == stated
}

func (c *connection) send(p *producer, payload []byte, tx *transaction) (err error) {
	s := &c.sender
	d := &s.draft
	// Neither must keep the payload, which may be a large one, alive.
	defer s.parser.Reset()
	defer d.Reset()
	if err := s.parser.Parse(payload); err != nil {
		return err
	}
	if s.user != nil {
		s.parser.Sign(s.user)
	}
	targets := p.targets
	if targets == nil {
		if targets, err = c.relayTargets(s.parser.To()); err != nil {
			return err
		}
	}
	if len(targets) == 1 {
		s.name = append(s.name[:0], targets[0].Name...)
		d.DestinationKind, d.DestinationName = targets[0].Kind, s.name
	}
	d.ReplyTo = c.replyText(s.parser.ReplyTo())
	if err := s.parser.Fill(d, c.names.Dialect, c.session.Now()); err != nil {
		return invalidUnlessMalformed(err)
	}
	// Only JMS promises that the id which a client gives is unique.
	d.AmbiguousID = d.ID != nil && !c.jms
	work, err := tx.open()
	if err != nil {
		return err
	}
	return c.session.SendAll(targets, d, work)
}

func invalidUnlessMalformed(err error) error {
	if faultOf(err).condition == decodeError {
		return err
	}
	return invalidField.of(err)
}

func (c *connection) relayTargets(address []byte, stated semantics.Kind) (_ []semantics.Destination, err error) {
	s := &c.sender
	if len(address) == 0 {
		return nil, notFound.errorf("a message on a link with no address needs the field to")
	}
	if !s.to.is(address, stated) || s.targets == nil {
		s.to = lastAddress{string(address), stated}
		s.targets, err = c.checkTargets(address, stated)
	}
	return s.targets, err
}

// replyText is the stored form of a reply address. One that names no single destination
// is kept as it is, since only a reply to it would be wrong.
func (c *connection) replyText(address []byte, stated semantics.Kind) []byte {
	s := &c.sender
	if len(address) == 0 {
		return nil
	}
	if !s.replyTo.is(address, stated) {
		s.replyTo = lastAddress{string(address), stated}
		to := semantics.Destination{Kind: cmp.Or(stated, c.names.DefaultKind), Name: s.replyTo.text}
		if targets, err := c.names.Targets(to.Name, stated); err == nil && len(targets) == 1 {
			to = targets[0]
		}
		s.replyText = append(s.replyText[:0], to.String()...)
	}
	return s.replyText
}
