package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/semantics"
)

// maxSenders is within what brokers allow a session. A wildcard that needs more gets a new connection.
const maxSenders = 250

var errTooManySenders = errors.New("the connection has sent to too many destinations")

type amqpTarget struct {
	*amqpEnd
	senders  map[semantics.Destination]*amqpclient.Link
	renderer message.Renderer
}

func newAMQPTarget(end *amqpEnd) *amqpTarget {
	return &amqpTarget{end, map[semantics.Destination]*amqpclient.Link{}, message.Renderer{Audience: message.Audience{JMS: true}}}
}

func (a *amqpTarget) put(ctx context.Context, parcels []parcel) (done int, err error) {
	defer context.AfterFunc(ctx, a.close)()
	batch, unsent := a.encode(parcels)
	if len(batch) > 1 && a.flavour.hasTransactions() {
		err = a.conn.SendTogether(batch)
		if err != nil {
			return 0, explainAMQP(err)
		}
	} else {
		err = a.conn.Send(batch)
	}
	for ; done < len(batch); done++ {
		switch outcome, p := batch[done].Outcome, &parcels[done]; {
		case outcome == nil:
		// RabbitMQ gives back what is published to a topic with no subscriber.
		case errors.Is(outcome, amqpclient.ErrReleased) && a.flavour == rabbitMQ && p.to.Kind == semantics.Topic:
		case errors.Is(outcome, amqpclient.ErrUnsettled):
			return done, explainAMQP(err)
		case refusedBy(outcome).proof == 1:
			p.refusal = outcome
		default:
			return done, refusedBy(outcome)
		}
	}
	if err == nil && done < len(parcels) && parcels[done].refusal != nil {
		return done + 1, nil
	}
	return done, errors.Join(err, unsent)
}

func explainAMQP(err error) error {
	if _, answered := errors.AsType[*amqpclient.Error](err); answered {
		return refusedBy(err)
	}
	return err
}

// encode stops at a parcel that it refuses, or cannot find a link for.
func (a *amqpTarget) encode(parcels []parcel) (batch []amqpclient.Outgoing, err error) {
	now := time.Now().UnixMilli()
	for i := range parcels {
		p := &parcels[i]
		link, err := a.senderTo(p.to)
		if err != nil {
			return batch, err
		}
		p.draft.DestinationKind, p.draft.DestinationName = p.to.Kind, []byte(p.to.Name)
		a.flavour.adapt(&p.draft)
		parts := a.renderer.Render(p.draft.Message(), 1, now)
		if link.MaxSize > 0 && uint64(parts.Size()) > link.MaxSize {
			p.refusal = fmt.Errorf("it has %d bytes, and the limit at %s is %d", parts.Size(), a.Remote, link.MaxSize)
			break
		}
		batch = append(batch, amqpclient.Outgoing{Link: link, Payload: slices.Concat(parts[:]...)})
	}
	return batch, nil
}

func (a *amqpTarget) senderTo(to semantics.Destination) (link *amqpclient.Link, err error) {
	if link = a.senders[to]; link != nil {
		return link, nil
	}
	if len(a.senders) == maxSenders {
		return nil, errTooManySenders
	}
	if link, err = a.conn.Attach(to.String(), a.terminus(codec.Target, to)); err == nil {
		a.senders[to] = link
	}
	return link, err
}
