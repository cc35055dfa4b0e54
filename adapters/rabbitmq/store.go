package rabbitmq

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

// store is a queue.
type store struct {
	route

	// changing is held while the store is declared, bound or deleted.
	changing sync.Mutex
	declared bool
	deleted  atomic.Bool
	// collects is nil unless the store was made by Collect.
	collects atomic.Pointer[collection]
	// traffic counts this gateway's sends to the store.
	traffic traffic
	// vetted is how the queue was declared when it was last found fit to consume.
	vetted atomic.Pointer[declaration]
	// bareSince is when Stat found no lock and no held queue, unless a claim has ended since.
	bareSince atomic.Pointer[time.Time]
	// watched says that a goroutine looks after its held messages; see watchHeld.
	watched atomic.Bool
}

// traffic counts messages as they are published, and again when they are confirmed.
type traffic struct{ published, confirmed atomic.Int64 }

// Declare implements semantics.Backend.
func (b *Backend) Declare(name semantics.Destination) (semantics.Store, error) {
	if name.Kind == semantics.Topic {
		return b.declareTopic(name)
	}
	s, err := b.declare(name)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (b *Backend) declare(name semantics.Destination) (*store, error) {
	to, err := b.routeOf(name)
	if err != nil {
		return nil, err
	}
	for !b.closed.Load() {
		b.mu.Lock()
		s := b.stores[name]
		if s == nil {
			s = &store{route: to}
			b.stores[name] = s
		}
		b.mu.Unlock()
		if err := s.declareOnce(); err != nil || !s.deleted.Load() {
			return s, err
		}
	}
	return nil, errClosed
}

func (s *store) isDeleted() bool     { return s.deleted.Load() }
func (s *store) receivers() []*store { return []*store{s} }

// declareOnce looks again each time in a fleet, where another gateway may have deleted the queue.
func (s *store) declareOnce() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.declared && !s.backend.options.Fleet || s.deleted.Load() {
		return nil
	}
	err := s.backend.administer(s.ensure)
	if s.declared = s.declared || err == nil; !s.declared {
		s.forget()
	}
	return err
}

func (s *store) ensure(ctx context.Context, c *connection) error {
	o := s.backend.options
	registry := &c.dialer.registry
	earlier := registry.begun.Load()
	made, err := c.ensureQueue(ctx, s.native, o.Create)
	if err != nil || isServerNamed(s.native) {
		return err
	}
	listedAs, _ := s.backend.state.lastSeen(listKey(s.name))
	if o.Create && s.name.Kind == semantics.Queue && !isReserved(s.native) && string(listedAs) != s.native {
		// Another program may have just made it. Without the right to a decoy, that is its risk too.
		_ = registry.flush(ctx, c, earlier)
	}
	return s.enlist(made)
}

func (s *store) forget() {
	b := s.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	s.deleted.Store(true)
	delete(b.stores, s.name)
	b.dropCollector(s)
}

// Delete implements semantics.Store. It only empties a queue that it may not or did not make.
func (s *store) Delete() error {
	b := s.backend
	if b.closed.Load() {
		return errClosed
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.deleted.Load() {
		return nil
	}
	if open := b.claimOf(s.native); open != nil {
		open.lose(semantics.ErrGone)
	}
	if err := s.underClaim(s.remove); err != nil {
		return err
	}
	if err := cmp.Or(b.state.note(listKey(s.name), nil), s.forgetTenure()); err != nil {
		return err
	}
	s.forget()
	return nil
}

func (s *store) remove(ctx context.Context, c *connection) error {
	o := s.backend.options
	remove := c.deleteQueue
	if !o.Create || o.placement(s.name).NativeName != "" {
		remove = c.purgeQueue
		if err := s.unbind(ctx, c); err != nil {
			return err
		}
	}
	if err := remove(ctx, o.heldQueue(s.native)); err != nil {
		return err
	}
	return remove(ctx, s.native)
}
