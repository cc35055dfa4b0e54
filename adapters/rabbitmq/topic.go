package rabbitmq

import (
	"context"
	"errors"

	"jmsgate/semantics"
)

// topic is a routing key of the exchange. It is a plain value, so the backend keeps
// nothing for it, however many names clients use.
type topic struct{ route }

func (b *Backend) declareTopic(name semantics.Destination) (semantics.Store, error) {
	if b.closed.Load() {
		return nil, errClosed
	}
	to, err := b.routeOf(name)
	if err == nil {
		err = b.ensureExchange()
	}
	if err != nil {
		return nil, err
	}
	return topic{to}, nil
}

func (b *Backend) ensureExchange() error {
	if b.hasExchange.Load() {
		return nil
	}
	err := b.administer(func(ctx context.Context, c *connection) error {
		return c.ensureExchange(ctx, b.options.Exchange, b.options.Create)
	})
	b.hasExchange.Store(err == nil)
	return err
}

// Open implements semantics.Store.
func (topic) Open(semantics.Watcher) (semantics.Source, error) {
	return nil, errors.New("a topic cannot be opened")
}

// Stat implements semantics.Store.
func (topic) Stat() (semantics.Stat, error) { return semantics.Stat{}, nil }

// Delete implements semantics.Store. A topic holds nothing.
func (topic) Delete() error { return nil }

func (topic) isDeleted() bool { return false }

func (t topic) receivers() (reached []*store) {
	t.backend.mu.Lock()
	collectors := t.backend.collectors
	t.backend.mu.Unlock()
	for _, collector := range collectors {
		if collector.collects.Load().pattern.Covers(t.name) {
			reached = append(reached, collector)
		}
	}
	return reached
}
