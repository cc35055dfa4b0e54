package rabbitmq

import (
	"context"
	"errors"
	"time"

	"jmsgate/semantics"
)

// Stat implements semantics.Store. RabbitMQ does not tell what other programs have leased.
func (s *store) Stat() (stat semantics.Stat, err error) {
	b := s.backend
	if b.closed.Load() {
		return stat, errClosed
	}
	if s.deleted.Load() {
		return stat, nil
	}
	err = b.administer(func(ctx context.Context, c *connection) error {
		open, err := b.settledClaim(ctx, s.native)
		if err != nil {
			return err
		}
		if open != nil {
			stat, err = open.stat(ctx, c)
		} else {
			stat, err = s.statUnclaimed(ctx, c)
		}
		return err
	})
	if errors.Is(err, errNoQueue) {
		return semantics.Stat{}, nil
	}
	return stat, err
}

// absenceTrust is how long Stat relies on having found neither a lock nor a held queue.
// The broker logs an error for each look at a missing queue. In a fleet another gateway may make either at any time.
const absenceTrust = 10 * time.Second

func (s *store) statUnclaimed(ctx context.Context, c *connection) (semantics.Stat, error) {
	o := s.backend.options
	q, err := c.inspect(ctx, s.native)
	if q.Consumers > 0 && o.Fleet && (s.name.Kind == semantics.Private || c.isLockedByAnother(ctx, o.lockQueue(s.native))) {
		return semantics.Stat{Depth: max(int64(q.Messages), 1), Estimated: true}, nil
	} else if q.Consumers > 0 {
		q, err = c.inspectAtRest(ctx, s.native, sharedQueueRest)
	}
	if since := s.bareSince.Load(); err != nil || since != nil && time.Since(*since) < absenceTrust {
		return semantics.Stat{Depth: int64(q.Messages), Foreign: q.Consumers > 0}, err
	}
	claimed := c.isLockedByAnother(ctx, o.lockQueue(s.native))
	held, err := c.inspectAtRest(ctx, o.heldQueue(s.native), sharedQueueRest)
	if err != nil && !errors.Is(err, errNoQueue) {
		return semantics.Stat{}, err
	}
	if err != nil && !claimed && !o.Fleet {
		s.bareSince.Store(new(time.Now()))
	}
	depth := int64(q.Messages + held.Messages)
	if claimed {
		depth = max(depth, 1)
	}
	// The held queue has messages of delivery counts too.
	return semantics.Stat{Depth: depth, Estimated: claimed || held.Messages > 0, Foreign: q.Consumers > 0 && !claimed}, nil
}

// tally is what a claim knows of its queue at one moment.
type tally struct {
	consumers                int
	leased, coming, received int64
	// settled says that no message is both in the ledger and waiting in the broker.
	settled bool
}

func (s *source) tally() tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, a := tally{leased: int64(s.ledger.live)}, s.attached
	if a == nil {
		return t
	}
	t.consumers, t.received = a.main.census(), a.main.received
	if !a.main.isFull() {
		t.coming = max(0, a.main.shortfall(a.main.traffic.confirmed.Load()))
	}
	t.settled = !a.loading && s.ledger.orphans == 0 && !a.caughtUpAt.IsZero()
	if a.loading {
		t.leased += a.held.backlog
	}
	return t
}

func (s *source) stat(ctx context.Context, c *connection) (semantics.Stat, error) {
	before := s.tally()
	q, err := c.inspect(ctx, s.store.native)
	after := s.tally()
	waiting := int64(q.Messages)
	return semantics.Stat{
		Depth: after.leased + max(after.coming, waiting),
		// What is on its way may have gone to another, and what has just come may be counted twice.
		Estimated: !after.settled || after.coming > waiting || waiting > 0 && after.received != before.received,
		Foreign:   q.Consumers > max(before.consumers, after.consumers),
	}, err
}
