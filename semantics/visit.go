package semantics

import (
	"context"
	"fmt"
	"time"
)

// pumpWait is how long an action waits for a subscription to get what was published before it.
const pumpWait = 2 * time.Second

// visit calls do with the claimed queue, and keeps the claim meanwhile.
func (b *Broker) visit(ref Ref, do func(*queue) error) error {
	if ref.Subscription != "" {
		sub, err := b.subscriptions.findDurable(ref)
		if err != nil {
			return err
		}
		return sub.stored.visit(func(q *queue) error {
			awaitPumps(sub.pumps, pumpWait)
			return do(q)
		})
	}
	s, err := b.knownQueue(ref.Destination)
	if err != nil {
		return err
	}
	defer s.pins.unpinUnused()
	return s.visit(do)
}

func (s *storedQueue) visit(do func(*queue) error) error {
	var visited *queue
	err := s.use(func(q *queue) error {
		q.mu.Lock()
		defer q.mu.Unlock()
		visited = q
		q.visitors++
		return q.ended
	})
	if err != nil {
		return fmt.Errorf("cannot work on %s: %w", s, err)
	}
	defer visited.locked(func() {
		visited.visitors--
		visited.noteIdle(nowMillis())
	})
	return do(visited)
}

// unpinUnused is for one who only looked, which keeps no idle queue from being removed.
func (p *pins) unpinUnused() { p.count.Add(-1) }

// knownQueue is Broker.queue for a queue that must exist already.
func (b *Broker) knownQueue(name Destination) (*storedQueue, error) {
	if name.Kind != Queue || name.IsPattern() {
		return nil, errorOf(ErrInvalid, "%s is not one stored queue; name a queue or a durable subscription", name)
	}
	if on := b.backendOf(name); !b.HasQueue(name.Name) && on.traits.Shared {
		if err := b.relist(on); err != nil {
			return nil, err
		}
	}
	if !b.HasQueue(name.Name) {
		return nil, errorOf(ErrNotFound, "there is no %s", name)
	}
	return b.queue(name)
}

func (r Ref) key() subscriptionKey {
	return subscriptionKey{clientID: r.ClientID, name: r.Subscription, durable: true}
}

// findDurable returns a copy, which needs no lock.
func (r *subscriptions) findDurable(ref Ref) (*subscription, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sub, err := r.find(ref.key())
	if err != nil {
		return nil, err
	}
	return new(*sub), nil
}

// awaitPumps reports whether the pumps have copied all that they had, within a time.
func awaitPumps(pumps []*pump, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	for _, p := range pumps {
		for {
			stat, err := p.feed.store.Stat()
			if err == nil && stat.Depth == 0 {
				break
			}
			if err != nil || !pause(ctx.Done(), wait/10) {
				return false
			}
		}
	}
	return true
}
