package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	// quietHandBack bounds the messages that go back to an empty queue. It keeps short
	// the time in which a new message could get ahead of them.
	quietHandBack = 2000
	handBackBytes = 32 << 20
	watchInterval = 2 * time.Second
)

// offerHeld is for the end of a claim, while its lock is held. Native consumers cannot
// see renewed messages, so these go back to their queue if that keeps their order,
// or if a native consumer is there.
func (s *store) offerHeld(c *connection) {
	if s.name.Kind != semantics.Queue {
		return
	}
	ctx, cancel := s.backend.bounded()
	defer cancel()
	if err := s.handBack(ctx, c); err != nil {
		s.backend.options.Log.Warn("cannot hand renewed messages back to their queue", "queue", s.native, "cause", err)
	}
	s.watchHeld()
}

// watchHeld waits for a native consumer, for as long as a store that no one has open has held messages.
func (s *store) watchHeld() {
	b := s.backend
	if s.name.Kind != semantics.Queue || s.watched.Swap(true) {
		return
	}
	b.spawn(&b.background, func() {
		defer s.watched.Store(false)
		for again := true; again && pause(b.life, watchInterval); {
			var wanted bool
			if again, wanted = s.surveyHeld(); wanted && s.underClaim(s.handBack) == nil {
				return
			}
		}
	})
}

func (s *store) surveyHeld() (again, wanted bool) {
	b := s.backend
	if s.deleted.Load() || b.claimOf(s.native) != nil {
		return false, false
	}
	err := b.administer(func(ctx context.Context, c *connection) error {
		held, err := c.inspect(ctx, b.options.heldQueue(s.native))
		if again = held.Messages > 0; !again {
			return err
		}
		q, err := c.inspect(ctx, s.native)
		wanted = q.Consumers > 0 && held.Consumers == 0
		return err
	})
	return again || err != nil && !errors.Is(err, errNoQueue), wanted
}

func (s *store) handBack(ctx context.Context, c *connection) error {
	b := s.backend
	sent := s.traffic.published.Load()
	held, err := c.inspectAtRest(ctx, b.options.heldQueue(s.native), dialTimeout)
	if err != nil || held.Messages == 0 || b.dialer.alarm.cause() != nil {
		return err
	}
	q, err := c.inspectAtRest(ctx, s.native, sharedQueueRest)
	if err != nil {
		return err
	}
	quiet := func() bool { // what the others of a fleet are sending cannot be seen
		return !b.options.Fleet && q.Messages == 0 && held.Messages <= quietHandBack && s.traffic.published.Load() == sent && s.traffic.confirmed.Load() == sent
	}
	if q.Consumers == 0 && !quiet() {
		return nil
	}
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return s.moveHeld(ctx, ch, held) })
}

// moveHeld publishes before it acknowledges, so a crash leaves a message in both queues.
// Marks are published afresh to the held queue, as reading them has counted as a delivery.
func (s *store) moveHeld(ctx context.Context, ch *amqp.Channel, held amqp.Queue) error {
	type copied struct {
		order int64
		parcel
	}
	if err := cmp.Or(ch.Tx(), ch.Qos(quietHandBack, 0, false)); err != nil {
		return err
	}
	deliveries, err := ch.Consume(held.Name, handBackConsumer, false, false, false, false, nil)
	for left := held.Messages; left > 0 && err == nil; {
		var copies []copied
		var lastTag uint64
		for size := 0; left > 0 && len(copies) < quietHandBack && size < handBackBytes; left-- {
			select {
			case d, open := <-deliveries:
				if !open {
					return amqp.ErrClosed
				}
				p := parcel{key: held.Name, content: republished(&d)}
				tag, err := unwrapHeld(&d)
				if err == nil && !tag.marks {
					p = parcel{key: s.native, content: republished(&d)}
				}
				copies, lastTag, size = append(copies, copied{tag.order, p}), d.DeliveryTag, size+len(d.Body)
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		slices.SortStableFunc(copies, func(a, b copied) int { return cmp.Compare(a.order, b.order) })
		parcels := make([]parcel, len(copies))
		for i := range copies {
			parcels[i] = copies[i].parcel
		}
		if left == 0 { // or it would lease the marks again
			if err := ch.Cancel(handBackConsumer, false); err != nil {
				return err
			}
		}
		if err = s.backend.publisher.publish(ctx, parcels); err == nil {
			err = cmp.Or(ch.Ack(lastTag, true), ch.TxCommit())
		}
	}
	return err
}

const handBackConsumer = "jmsgate-hand-back"
