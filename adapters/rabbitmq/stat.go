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

// absenceTrust is how long a lone gateway relies on having found neither a lock nor a held queue.
const absenceTrust = 10 * time.Second

// isBare spares the broker, which logs an error for each look at a missing queue. In a fleet
// another gateway may make either at any time, so it holds only for spare stores, which none has claimed.
func (s *store) isBare() bool {
	since := s.bareSince.Load()
	if since == nil || !s.backend.options.Fleet {
		return since != nil && time.Since(*since) < absenceTrust
	}
	_, everClaimed := s.backend.state.lastSeen(s.tenureKey())
	return s.name.Kind == semantics.Private && !everClaimed
}

func (s *store) statUnclaimed(ctx context.Context, c *connection) (semantics.Stat, error) {
	o := s.backend.options
	q, err := c.inspect(ctx, s.native)
	isClaimed := func() bool {
		if o.Fleet && s.name.Kind == semantics.Private { // it has no native consumer
			return q.Consumers > 0
		}
		return c.isLockedByAnother(ctx, o.lockQueue(s.native))
	}
	if q.Consumers > 0 && o.Fleet && isClaimed() {
		return semantics.Stat{Depth: max(int64(q.Messages), 1), Estimated: true}, nil
	} else if q.Consumers > 0 {
		q, err = c.inspectAtRest(ctx, s.native, sharedQueueRest)
	}
	if err != nil || s.isBare() {
		return semantics.Stat{Depth: int64(q.Messages), Foreign: q.Consumers > 0}, err
	}
	claimed := isClaimed()
	held, err := c.inspectAtRest(ctx, o.heldQueue(s.native), sharedQueueRest)
	if err != nil && !errors.Is(err, errNoQueue) {
		return semantics.Stat{}, err
	}
	if err != nil && !claimed {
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
	t.leased += int64(max(0, len(a.returns.gathered)-s.ledger.orphans))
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
