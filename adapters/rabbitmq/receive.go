package rabbitmq

import (
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const deliveryCountHeader = "x-delivery-count"

// arrival is a decoded delivery.
type arrival struct {
	*amqp.Delivery
	message   *semantics.Message
	identity  identity
	ambiguous bool
	// endangered says that it has been returned to a quorum queue. The delivery limit
	// cannot be asked for and may be 1, so the next return could drop it.
	endangered bool
}

func (s *store) arrivalOf(d *amqp.Delivery, draft *semantics.Draft) arrival {
	in := arrival{Delivery: d, endangered: isEndangered(d)}
	if in.message, in.ambiguous = s.decode(d, draft); in.message != nil {
		in.identity = identityOf(in.message)
	}
	return in
}

func isEndangered(d *amqp.Delivery) bool { return d.Redelivered && returnsOf(d) > 0 }

func returnsOf(d *amqp.Delivery) int64 {
	returns, _ := d.Headers[deliveryCountHeader].(int64)
	return returns
}

func (s *source) receive(a *attachment, f *feed, c *consumer, deliveries <-chan amqp.Delivery) {
	defer close(c.drained)
	defer a.conn.socket.untrack(c.tag)
	var draft semantics.Draft
	for d := range deliveries {
		if f == a.main {
			s.takeFromMain(a, c, s.store.arrivalOf(&d, &draft))
		} else {
			s.takeFromHeld(a, c, &d, &draft)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.ch.IsClosed() {
		select {
		case cause := <-f.closed:
			if cause != nil {
				a.end(cause)
			}
		default:
		}
		a.end(amqp.ErrClosed)
	} else if !c.retired {
		a.end(errors.New("RabbitMQ cancelled the consumer"))
	}
}

func (s *source) takeFromMain(a *attachment, c *consumer, in arrival) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in.endangered {
		s.awaitKeeper(a)
	}
	leased := a.main.note(in.Delivery, c)
	a.endangered = in.endangered
	if a.caughtUpAt.IsZero() && (!in.Redelivered || a.main.received >= a.main.backlog) || in.Redelivered && a.main.isFull() {
		s.work.raise()
	}
	if !s.gatherReturn(a, in, leased) {
		s.enter(a, in, leased)
	}
	s.reveal()
}

// enter gives a delivery of the main queue its entry, a new one unless it is recognised.
func (s *source) enter(a *attachment, in arrival, leased *lease) {
	e, spare := s.ledger.recognise(in.identity, in.Redelivered, in.ambiguous)
	switch {
	case spare || in.message == nil:
		// With an entry, the acknowledgement is owed again if this channel closes too.
		leased.acknowledge(&entry{identity: in.identity, ambiguous: in.ambiguous, gone: true}, time.Now())
		s.work.raise()
		return
	case e != nil:
		s.ledger.bind(e, leased)
	default:
		e = s.newEntry(in, leased)
		s.marks.claim(e)
		s.ledger.add(e)
	}
	if in.endangered {
		e.lastChance = s.store.dropsOnReturn(in.Delivery)
		s.renew(a, e, in.Delivery)
	}
}

func (s *source) newEntry(in arrival, leased *lease) *entry {
	return &entry{identity: in.identity, ambiguous: in.ambiguous, lease: leased, bytes: s.backend.scratch.keep(in.message)}
}
