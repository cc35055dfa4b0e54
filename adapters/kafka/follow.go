package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/semantics"
)

// follower is a running Follow.
type follower struct {
	backend *Backend
	pattern semantics.Destination
	topics  *fetch.Watcher
	ctx     context.Context
	stop    context.CancelCauseFunc
	grown   chan struct{}
	decoder record.Decoder

	mu      sync.Mutex
	starts  map[fetch.Partition]int64
	places  []*place
	placeOf map[fetch.Partition]*place
	moved   chan struct{}
}

// place is how far a follower has delivered a partition.
type place struct {
	log         *fetch.Use
	destination semantics.Destination
	next        int64
}

// Follow implements semantics.TopicBackend.
func (b *Backend) Follow(pattern semantics.Destination, deliver func([]*semantics.Message), lost func(error)) (semantics.Follower, error) {
	ctx, cancel := b.call()
	defer cancel()
	topics, err := b.matching(ctx, pattern)
	if err != nil {
		return nil, err
	}
	f := &follower{backend: b, pattern: pattern, grown: make(chan struct{}, 1), placeOf: map[fetch.Partition]*place{}, moved: make(chan struct{})}
	if f.starts, err = b.reader.Offsets(ctx, fetch.Latest, partitionsOf(topics)...); err != nil {
		return nil, err
	}
	f.ctx, f.stop = context.WithCancelCause(b.calls)
	if f.topics = (&fetch.Watcher{Found: f.found}); !pattern.IsPattern() {
		f.topics.Name, _ = b.topicOf(pattern) // matching has checked it
	}
	b.reader.Watch(f.topics)
	go f.run(deliver, lost) // Close does not wait for it, as deliver may block
	return f, nil
}

func (f *follower) found(t fetch.Topic) {
	destination, _ := f.backend.destinationOf(t.Name)
	matches := f.backend.matches(f.pattern, t.Name)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range t.Partitions() {
		if matches && f.placeOf[p] == nil && f.ctx.Err() == nil {
			f.placeOf[p] = &place{f.backend.reader.Use(p, func() { fetch.Signal(f.grown) }), destination, f.starts[p]}
			f.places = append(f.places, f.placeOf[p])
			fetch.Signal(f.grown)
		}
	}
}

func (f *follower) allPlaces() []*place {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.places
}

func (f *follower) run(deliver func([]*semantics.Message), lost func(error)) {
	defer f.Close()
	for f.ctx.Err() == nil {
		busy := false
		for _, p := range f.allPlaces() {
			moved, err := f.step(p, deliver)
			if err != nil && f.ctx.Err() == nil {
				f.stop(err)
				lost(err)
				return
			}
			busy = busy || moved
		}
		if !busy {
			select {
			case <-f.grown:
			case <-f.ctx.Done():
			}
		}
	}
}

// step delivers one chunk. It fails only if messages were missed.
func (f *follower) step(p *place, deliver func([]*semantics.Message)) (moved bool, err error) {
	extent := p.log.Extent()
	if extent.Truncated || extent.Replaced && p.next < extent.End {
		return false, fmt.Errorf("%s: %w", p.destination, errReplaced)
	}
	if p.next >= extent.End {
		return false, nil
	}
	chunk, _ := p.log.Read(f.ctx, p.next)
	switch {
	case chunk == nil || f.ctx.Err() != nil: // an outage loses nothing
		time.AfterFunc(fetch.RetryPause, func() { fetch.Signal(f.grown) })
		return false, nil
	case chunk.Expired:
		f.backend.lost.Add(chunk.Next - p.next)
		return false, fmt.Errorf("retention removed %d records of the Kafka topic %s before they were read", chunk.Next-p.next, p.log.Topic)
	}
	var messages []*semantics.Message
	for _, r := range chunk.Since(p.next) {
		messages = append(messages, f.decoder.Open(r, p.log.ID, p.destination))
	}
	if len(messages) > 0 {
		deliver(messages)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	p.next = chunk.Next
	close(f.moved)
	f.moved = make(chan struct{})
	return true, nil
}

// CatchUp implements semantics.Follower.
func (f *follower) CatchUp() error {
	b := f.backend
	ctx, cancel := context.WithTimeoutCause(f.ctx, b.Timeout, b.errTimeout())
	defer cancel()
	topics, err := b.matching(ctx, f.pattern)
	if err != nil {
		return err
	}
	ends, err := b.reader.Offsets(ctx, fetch.Latest, partitionsOf(topics)...)
	for err == nil {
		behind, moved := f.behind(ends)
		if behind == nil {
			return context.Cause(f.ctx)
		}
		select {
		case <-moved:
		case <-ctx.Done():
			err = fmt.Errorf("catching up with the Kafka topic %s, which an open transaction may hold up: %w", behind.log.Topic, context.Cause(ctx))
		}
	}
	return err
}

func (f *follower) behind(ends map[fetch.Partition]int64) (*place, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.places {
		if p.next < ends[p.log.Partition] && !p.log.Forbidden() {
			return p, f.moved
		}
	}
	return nil, nil
}

// Close implements semantics.Follower.
func (f *follower) Close() {
	f.stop(errors.New("the follower is closed"))
	f.backend.reader.Unwatch(f.topics)
	for _, p := range f.allPlaces() {
		p.log.Release()
	}
}
