package amqp

import (
	"errors"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

const (
	// producerCredit is enough to keep a client sending while its earlier messages are synced.
	producerCredit = 4096
	// creditStep is how many messages come between two grants.
	creditStep = producerCredit / 4
)

// producer is a link on which the client sends.
type producer struct {
	*link
	// targets is nil on the anonymous relay, and on a coordinator.
	targets     []semantics.Destination
	coordinates bool
	// commitsAhead says that a coordinator's client has discharged before its sends were answered.
	commitsAhead bool
	// settlesFirst says that the client wants to settle before the gateway does.
	settlesFirst bool

	deliveryCount uint32
	sinceGrant    int
	incoming      incoming
}

var coordinatorTarget = codec.NewComposite(codec.Coordinator,
	codec.NewSymbols("amqp:local-transactions", "amqp:multi-txns-per-ssn", "amqp:multi-ssns-per-txn"))

// attachProducer returns the gateway's target.
func (c *connection) attachProducer(l *link, attach *codec.Attach) (codec.Value, error) {
	target, err := codec.ParseTerminus(attach.Target)
	p := &producer{link: l, deliveryCount: attach.InitialDeliveryCount, settlesFirst: attach.ReceiverMode == codec.SettleSecond}
	l.address = string(target.Address)
	switch {
	case err != nil:
	case target.Kind == codec.Coordinator:
		l.producer, p.coordinates, l.channel.transacted = p, true, true
		return coordinatorTarget, nil
	case target.Dynamic:
		err = c.makeDynamic(l, &target)
		p.targets = []semantics.Destination{l.temporary}
	case len(target.Address) > 0:
		p.targets, err = c.checkTargets(target.Address, statedKind(&target))
	}
	if err != nil {
		return nil, err
	}
	l.producer, target.Kind = p, codec.Target
	return target.Value(), nil
}

// checkTargets takes a name that no destination can have for one that is not found,
// which JMS reports as an InvalidDestinationException.
func (c *connection) checkTargets(address []byte, stated semantics.Kind) ([]semantics.Destination, error) {
	targets, err := c.names.Targets(string(address), stated)
	if err != nil {
		return nil, notFound.of(err)
	}
	for _, target := range targets {
		if err := c.session.CheckTarget(target); errors.Is(err, semantics.ErrInvalid) {
			return nil, notFound.of(err)
		} else if err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func (c *connection) closeProducer(p *producer) {
	c.dropIncoming(p)
	if p.coordinates {
		c.rollBackAll(p)
	}
}

func (c *connection) giveCredit(p *producer) {
	p.sinceGrant = 0
	flow := codec.Flow{HasLink: true, Handle: p.handle, DeliveryCount: p.deliveryCount, LinkCredit: producerCredit}
	c.later(func(w *writer) { w.flow(p.channel, flow) })
}

func (p *producer) appendDisposition(dst []byte, first, last uint32, state codec.Value) []byte {
	disposition := codec.Disposition{Receiver: true, First: first, Last: last, Settled: !p.settlesFirst, State: state}
	return disposition.Append(dst, p.channel.number)
}
