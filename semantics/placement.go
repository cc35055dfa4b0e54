package semantics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/singleflight"
)

// backend is a Backend with what the broker keeps on it.
type backend struct {
	Backend
	name   string
	traits Traits
	// topics is nil unless the backend has topics of its own.
	topics    TopicBackend
	scheduler *scheduler
	// journal is nil where every transaction is one atomic batch.
	journal *journal

	loading   singleflight.Group
	idsLoaded atomic.Bool
	watch     backendWatch
	reach
}

// target is a store that messages can be sent to.
type target struct {
	backend *backend
	name    Destination
	store   Store
	// queue is nil unless consumers read the store.
	queue *storedQueue
}

func (on *backend) declare(name Destination) (*target, error) {
	store, err := on.Declare(name)
	if errors.Is(err, ErrInvalid) {
		return nil, fmt.Errorf("cannot use %s on backend %s: %w", name, on.name, err)
	} else if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot use %s on backend %s: %w", name, on.name, err)
	}
	return &target{backend: on, name: name, store: store}, nil
}

func (t *target) accepts(m *Message) error {
	if err := t.store.Accepts(m); err != nil {
		return errorOf(ErrLimit, "backend %s cannot take the message for %s: %w", t.backend.name, m.destination(), err)
	}
	return nil
}

// placement says which backend holds what.
type placement struct {
	rules          Rules
	defaultBackend string
}

func (p placement) backendOf(d Destination) string {
	return cmp.Or(p.rules.BackendFor(d), p.defaultBackend)
}

// backendsUnder names the backends of all the topics that a pattern may match.
func (p placement) backendsUnder(pattern Destination) []string {
	names := []string{p.backendOf(pattern)}
	for _, rule := range p.rules {
		if rule.Match.Covers(pattern) {
			break
		}
		if name := cmp.Or(rule.Backend, p.defaultBackend); rule.Match.Overlaps(pattern) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (b *Broker) backendOf(d Destination) *backend { return b.backends[b.placement.backendOf(d)] }

// topicBackendsUnder are the backends whose own topics a subscription must follow.
func (b *Broker) topicBackendsUnder(pattern Destination) (found []*backend) {
	for _, name := range b.backendsUnder(pattern) {
		if on := b.backends[name]; on.topics != nil && pattern.Kind == Topic {
			found = append(found, on)
		}
	}
	return found
}

// MovesAtomically reports whether all that two patterns match is on one backend with atomic batches.
func (b *Broker) MovesAtomically(from, to Destination) bool {
	names := slices.Compact(append(b.backendsUnder(from), b.backendsUnder(to)...))
	return len(names) == 1 && b.backends[names[0]].traits.Atomic
}

// checkNotStranded fails if a queue that now belongs elsewhere has left messages on a backend.
func (b *Broker) checkNotStranded(on *backend, name Destination) error {
	left, err := on.declare(name)
	if err != nil {
		return err
	}
	stat, err := left.store.Stat()
	if err != nil {
		return fmt.Errorf("cannot count the messages of %s on backend %s: %w", name, on.name, err)
	}
	if stat.Depth > 0 {
		return errorOf(ErrInvalid, "the config puts %s on backend %s, but messages (about %d) still wait for it on backend %s: put it back until they are consumed",
			name, b.backendOf(name).name, stat.Depth, on.name)
	}
	return nil
}
