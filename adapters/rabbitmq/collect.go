package rabbitmq

import (
	"context"
	"fmt"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

type collection struct {
	binding
	pattern semantics.Destination
}

// Collect implements semantics.TopicBackend. It binds even if Create is false: AMQP
// cannot ask whether a binding exists, and a missing one would lose messages silently.
func (b *Backend) Collect(name, pattern semantics.Destination) (semantics.Store, error) {
	bound, err := b.options.bindingOf(pattern)
	if err != nil {
		return nil, err
	}
	s, err := b.declare(name)
	if err != nil {
		return nil, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := s.rebind(bound.key); err != nil {
		return nil, fmt.Errorf("binding %q to %s: %w", s.native, pattern, err)
	}
	if s.collects.Swap(&collection{bound, pattern}) == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.collectors = append(slices.Clip(b.collectors), s)
	}
	return s, nil
}

// rebind leaves both bindings if it is cut short, and the next call removes the old one.
func (s *store) rebind(key string) error {
	b, o := s.backend, s.backend.options
	old, _ := b.state.lastSeen(listKey(s.name))
	err := b.administer(func(ctx context.Context, c *connection) error {
		if err := c.ensureExchange(ctx, o.Exchange, o.Create); err != nil {
			return err
		}
		return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
			if err := ch.QueueBind(s.native, key, o.Exchange, false, nil); err != nil || len(old) == 0 || string(old) == key {
				return err
			}
			return ch.QueueUnbind(s.native, string(old), o.Exchange, nil)
		})
	})
	if err != nil || string(old) == key {
		return err
	}
	return b.state.note(listKey(s.name), []byte(key))
}

// dropCollector needs b.mu.
func (b *Backend) dropCollector(s *store) {
	if s.collects.Load() != nil {
		b.collectors = slices.DeleteFunc(slices.Clone(b.collectors), func(other *store) bool { return other == s })
	}
}
