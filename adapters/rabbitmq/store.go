package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// store is a queue, or a routing key of the exchange.
type store struct {
	backend *Backend
	name    semantics.Destination
	native  string
	// nativePriority is as in Placement.
	nativePriority bool

	// changing is held while the store is declared, bound or deleted.
	changing sync.Mutex
	declared bool
	deleted  atomic.Bool
	// collects is nil unless the store was made by Collect.
	collects atomic.Pointer[collection]
	// traffic counts this gateway's sends to the store.
	traffic traffic
	// watched says that a goroutine looks after its held messages; see watchHeld.
	watched atomic.Bool
}

// traffic counts messages as they are published, and again when they are confirmed.
type traffic struct{ published, confirmed atomic.Int64 }

// Declare implements semantics.Backend.
func (b *Backend) Declare(name semantics.Destination) (semantics.Store, error) {
	s, err := b.declare(name)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (b *Backend) declare(name semantics.Destination) (*store, error) {
	native, err := NativeName(b.options, name)
	if err != nil {
		return nil, err
	}
	for !b.closed.Load() {
		b.mu.Lock()
		s := b.stores[name]
		if s == nil {
			s = &store{backend: b, name: name, native: native, nativePriority: b.options.placement(name).NativePriority}
			b.stores[name] = s
		}
		b.mu.Unlock()
		if err := s.declareOnce(); err != nil || !s.deleted.Load() {
			return s, err
		}
	}
	return nil, errClosed
}

func (s *store) declareOnce() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.declared || s.deleted.Load() {
		return nil
	}
	err := s.backend.administer(s.ensure)
	if err == nil && s.name.Kind != semantics.Topic && !isServerNamed(s.native) {
		err = s.enlist()
	}
	if s.declared = err == nil; !s.declared {
		s.forget()
	}
	return err
}

func (s *store) ensure(ctx context.Context, c *connection) error {
	o := s.backend.options
	if s.name.Kind == semantics.Topic {
		return c.ensureExchange(ctx, o.Exchange, o.Create)
	}
	return c.ensureQueue(ctx, s.native, o.Create)
}

func (s *store) forget() {
	b := s.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	s.deleted.Store(true)
	delete(b.stores, s.name)
	b.dropCollector(s)
}

// Accepts implements semantics.Store.
func (s *store) Accepts(m *semantics.Message) error {
	size := m.BodySize()
	if limit := s.backend.options.MaxMessageSize; size > limit {
		return fmt.Errorf("the body has %d bytes, and the limit on RabbitMQ is %d", size, limit)
	}
	if s.name.Kind == semantics.Private {
		size += s.backend.inlineSize(m)
	} else if err := s.backend.checkHeaders(m); err != nil {
		return err
	}
	if limit := s.backend.publisher.sizeLimit.Load(); int64(size) > limit {
		return fmt.Errorf("the message has %d bytes, and RabbitMQ's max_message_size is %d", size, limit)
	}
	return nil
}

// Stat implements semantics.Store.
func (s *store) Stat() (stat semantics.Stat, err error) {
	b := s.backend
	if b.closed.Load() {
		return stat, errClosed
	}
	if s.name.Kind == semantics.Topic || s.deleted.Load() {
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

func (s *store) statUnclaimed(ctx context.Context, c *connection) (semantics.Stat, error) {
	o := s.backend.options
	claimed := c.isLockedByAnother(ctx, o.lockQueue(s.native))
	q, err := c.inspectAtRest(ctx, s.native, sharedQueueRest)
	if err != nil {
		return semantics.Stat{}, err
	}
	held, err := c.inspect(ctx, o.heldQueue(s.native))
	if err != nil && !errors.Is(err, errNoQueue) {
		return semantics.Stat{}, err
	}
	depth := int64(q.Messages + held.Messages)
	if claimed { // the broker does not count what the other gateway has leased
		depth = max(depth, 1)
	}
	return semantics.Stat{Depth: depth, Foreign: q.Consumers > 0 && !claimed}, nil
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
	if s.name.Kind != semantics.Topic {
		if open := b.claimOf(s.native); open != nil {
			open.lose(semantics.ErrGone)
		}
		if err := s.underClaim(s.remove); err != nil {
			return err
		}
		if err := b.state.note(s.listKey(), nil); err != nil {
			return err
		}
	}
	s.forget()
	return nil
}

func (s *store) remove(ctx context.Context, c *connection) error {
	o := s.backend.options
	remove := c.deleteQueue
	if !o.Create || o.placement(s.name).NativeName != "" {
		remove = c.purgeQueue
		if key, _ := s.backend.state.lastSeen(s.listKey()); len(key) > 0 {
			err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return ch.QueueUnbind(s.native, string(key), o.Exchange, nil) })
			if err != nil {
				return err
			}
		}
	}
	if err := remove(ctx, o.heldQueue(s.native)); err != nil {
		return err
	}
	return remove(ctx, s.native)
}
