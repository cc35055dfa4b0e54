package kafka

import (
	"cmp"
	"context"

	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// takeTurn makes those who declare, open or delete one name wait for each other.
func (b *Backend) takeTurn(ctx context.Context, name semantics.Destination) (end func(), err error) {
	for context.Cause(ctx) == nil {
		b.mu.Lock()
		ended, taken := b.turns[name]
		if !taken {
			ended = make(chan struct{})
			b.turns[name] = ended
		}
		b.mu.Unlock()
		if !taken {
			return func() {
				b.mu.Lock()
				defer b.mu.Unlock()
				delete(b.turns, name)
				close(ended)
			}, nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

func (b *Backend) known(name semantics.Destination) *store {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stores[name]
}

func (b *Backend) remember(s *store) *store {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stores[s.name] = s
	return s
}

// Declare implements semantics.Backend. It looks again at a store that it knows, as
// another gateway may have deleted it.
func (b *Backend) Declare(name semantics.Destination) (semantics.Store, error) {
	lasting := func(s *store) bool { return s != nil && (name.Kind == semantics.Topic || s.collects()) }
	if s := b.known(name); lasting(s) && b.calls.Err() == nil {
		return s, nil
	}
	ctx, cancel := b.call()
	defer cancel()
	endTurn, err := b.takeTurn(ctx, name)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	known := b.known(name)
	if lasting(known) {
		return known, nil
	}
	s, err := b.declare(ctx, name)
	if err != nil {
		return nil, err
	}
	return b.remember(cmp.Or(known, s)), nil
}

func (b *Backend) declare(ctx context.Context, name semantics.Destination) (*store, error) {
	spec, err := b.specOf(name)
	if err != nil {
		return nil, semantics.BadName(err)
	}
	var e entry
	if name.Kind == semantics.Topic {
		b.noteAlias(spec.name, name)
	} else if e, err = b.readEntry(ctx, name); err != nil {
		return nil, err
	}
	if e.Pattern != "" {
		return &store{backend: b, name: name}, nil
	}
	topic, found, err := b.prepare(ctx, spec)
	if err != nil {
		return nil, err
	}
	s := &store{backend: b, name: name, spec: spec, limit: found.batchLimit(), keyed: found.compacted()}
	if name.Kind == semantics.Topic || e.Topic == spec.name && !e.Deleted {
		return s, nil
	}
	if e.Topic != spec.name && name.Kind == semantics.Queue {
		starts, err := b.startOffsets(ctx, b.Place(name).Start, topic.Partitions())
		if err != nil {
			return nil, err
		}
		e.Bounds = startingAt(starts)
	}
	return s, b.write(table.Changes{entryKey(name): entry{Topic: spec.name, Bounds: e.Bounds}.encode()})
}
