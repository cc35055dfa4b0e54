package rabbitmq

import (
	"context"
	"fmt"

	"jmsgate/semantics"
)

// Open implements semantics.Store.
func (s *store) Open(watcher semantics.Watcher) (semantics.Source, error) {
	if s.deleted.Load() {
		return nil, semantics.ErrGone
	}
	b := s.backend
	ctx, cancel := b.bounded()
	defer cancel()
	src := newSource(s, watcher)
	if err := b.register(ctx, src); err != nil {
		return nil, err
	}
	src.link = b.consuming.join()
	a, err := src.attachFirst(ctx)
	if err != nil {
		src.release()
		return nil, err
	}
	go src.notify()
	go src.run(a)
	return src, nil
}

// register makes a claim exclusive within this gateway, whose connection could take its own lock twice.
func (b *Backend) register(ctx context.Context, s *source) error {
	for {
		if open, err := b.settledClaim(ctx, s.store.native); err != nil {
			return err
		} else if open != nil {
			return semantics.ErrClaimed
		}
		b.mu.Lock()
		closed, free := b.closed.Load(), b.claims[s.store.native] == nil
		if free && !closed {
			b.claims[s.store.native] = s
			b.sources.Add(1)
		}
		b.mu.Unlock()
		if closed {
			return errClosed
		} else if free {
			return nil
		}
	}
}

func (b *Backend) unregister(s *source) {
	b.barrier.forget(s)
	s.store.bareSince.Store(nil)
	b.mu.Lock()
	delete(b.claims, s.store.native)
	b.mu.Unlock()
	close(s.released)
	b.sources.Done()
}

func (b *Backend) claimOf(queue string) *source {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.claims[queue]
}

// settledClaim waits for a claim that is ending, and returns one that goes on, or nil.
func (b *Backend) settledClaim(ctx context.Context, queue string) (*source, error) {
	for {
		s := b.claimOf(queue)
		if s == nil || !s.isEnding() {
			return s, nil
		}
		select {
		case <-s.released:
		case <-ctx.Done():
			return nil, fmt.Errorf("the last claim on %q has not ended: %w", queue, context.Cause(ctx))
		}
	}
}

// underClaim does work while no one has the store open.
func (s *store) underClaim(work func(context.Context, *connection) error) error {
	b := s.backend
	return b.administer(func(ctx context.Context, c *connection) error {
		placeholder := newSource(s, nil)
		placeholder.closing = true
		if err := b.register(ctx, placeholder); err != nil {
			return err
		}
		defer b.unregister(placeholder)
		lock := b.options.lockQueue(s.native)
		if err := c.lock(ctx, lock, lockPatience); err != nil {
			return err
		}
		defer c.unlock(ctx, lock)
		return work(ctx, c)
	})
}
