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
	old, err := s.boundKey()
	if err != nil {
		return err
	}
	err = b.administer(func(ctx context.Context, c *connection) error {
		if err := c.ensureExchange(ctx, o.Exchange, o.Create); err != nil {
			return err
		}
		return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
			if err := ch.QueueBind(s.native, key, o.Exchange, false, nil); err != nil || old == "" || old == key {
				return err
			}
			return ch.QueueUnbind(s.native, old, o.Exchange, nil)
		})
	})
	if err != nil || old == key {
		return err
	}
	return b.state.note(listKey(s.name), []byte(key))
}

func (s *store) unbind(ctx context.Context, c *connection) error {
	key, err := s.boundKey()
	if err != nil || key == "" {
		return err
	}
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return ch.QueueUnbind(s.native, key, s.backend.options.Exchange, nil) })
}

// boundKey is empty for a store that collects nothing.
func (s *store) boundKey() (string, error) {
	if s.name.Kind != semantics.Private {
		return "", nil
	}
	err := s.backend.state.catchUp()
	key, _ := s.backend.state.lastSeen(listKey(s.name))
	return string(key), err
}

// dropCollector needs b.mu.
func (b *Backend) dropCollector(s *store) {
	if s.collects.Load() != nil {
		b.collectors = slices.DeleteFunc(slices.Clone(b.collectors), func(other *store) bool { return other == s })
	}
}
