package bridge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

// keepsUnsettledState is the durability that JMS gives a durable subscription.
const keepsUnsettledState = 2

var plainNames = dialect.Reader{Dialect: dialect.Default()}

type amqpFeed struct {
	*amqpEnd
	link   *amqpclient.Link
	parser message.Parser
	ids    []uint32
}

func (a *amqpFeed) subscribe(ctx context.Context, name, selector string) (err error) {
	defer context.AfterFunc(ctx, a.close)()
	source := a.terminus(codec.Source, a.Destination)
	source.DefaultOutcome = codec.NewComposite(codec.Released)
	if a.Destination.Kind == semantics.Topic {
		source.Durable, source.ExpiryPolicy, source.DistributionMode = keepsUnsettledState, []byte("never"), []byte("copy")
	}
	if selector != "" {
		source.Filter = codec.NewMap(codec.NewSymbol("jms-selector"), codec.NewDescribed(codec.SelectorFilter, codec.NewString(selector)))
	}
	if a.link, err = a.conn.Attach(name, source); err == nil && source.Filter != nil && !a.link.Filtered {
		err = fmt.Errorf("%s would ignore the selector %q", a.flavour, selector)
	}
	return err
}

func (a *amqpFeed) next(d *semantics.Draft) (t taken, flaw, err error) {
	delivery, err := a.conn.Receive(a.link, largestMessage)
	if err != nil {
		return t, nil, err
	}
	origin := originOf(a.End, nil)
	d.DestinationKind, d.DestinationName, t.tag = origin.Kind, []byte(origin.Name), uint64(delivery.ID)
	if delivery.Payload == nil {
		return t, fmt.Errorf("it is empty, or over %d bytes", largestMessage), nil
	}
	return t, readAMQP(&a.parser, d, delivery.Payload, a.End), nil
}

// readAMQP completes a draft that has a destination. It borrows the payload and the parser.
func readAMQP(parser *message.Parser, d *semantics.Draft, payload []byte, from End) error {
	parser.Reset()
	if err := parser.Parse(payload); err != nil {
		return err
	}
	if to, _ := parser.To(); to != nil && from.Destination.IsPattern() {
		d.DestinationName = []byte(originOf(from, to).Name)
	}
	if address, stated := parser.ReplyTo(); len(address) > 0 {
		to := semantics.Destination{Kind: cmp.Or(stated, semantics.Queue), Name: string(address)}
		if targets, err := plainNames.Targets(to.Name, stated); err == nil && len(targets) == 1 {
			to = targets[0]
		}
		d.ReplyTo = []byte(to.String())
	}
	err := parser.FillDelivered(d, time.Now().UnixMilli())
	d.AmbiguousID = isAmbiguous(d.ID)
	return err
}

func (a *amqpFeed) acknowledge(batch []taken) error {
	a.ids = a.ids[:0]
	for i := range batch {
		if !batch[i].kept {
			a.ids = append(a.ids, uint32(batch[i].tag))
		}
	}
	a.conn.Accept(a.ids)
	return nil
}

func (a *amqpFeed) leave() { a.conn.Leave() }
