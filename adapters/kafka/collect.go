package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

func (b *Backend) noteAlias(topic string, d semantics.Destination) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if topic != d.Name {
		b.aliases[topic] = d
	}
}

// destinationOf is the topic destination that a Kafka topic stands for, if any.
func (b *Backend) destinationOf(topic string) (d semantics.Destination, ok bool) {
	b.mu.Lock()
	d, ok = b.aliases[topic]
	b.mu.Unlock()
	if ok {
		return d, true
	}
	d = semantics.Destination{Kind: semantics.Topic, Name: topic}
	native, err := b.topicOf(d)
	return d, err == nil && native == topic
}

func (b *Backend) matches(pattern semantics.Destination, topic string) bool {
	d, ok := b.destinationOf(topic)
	return ok && pattern.Covers(d) && (!pattern.IsPattern() || !b.isOfAnotherInstallation(topic))
}

// isOfAnotherInstallation goes by the two topics that every installation has under its prefix.
func (b *Backend) isOfAnotherInstallation(topic string) bool {
	for end := 1; end < len(topic) && end <= maxPrefix; end++ {
		other := Options{Prefix: topic[:end]}
		if isOwnSuffix(topic[end:]) && b.reader.Knows(other.stateTopic()) && b.reader.Knows(other.gatewaysTopic()) {
			return true
		}
	}
	return false
}

// matching lists the topics of a pattern now. One without a wildcard is declared.
func (b *Backend) matching(ctx context.Context, pattern semantics.Destination) (topics []fetch.Topic, err error) {
	var name string
	if !pattern.IsPattern() {
		declared, err := b.Declare(pattern)
		if err != nil {
			return nil, err
		}
		name = declared.(*store).spec.name
	}
	err = fetch.Retry(ctx, fetch.Passing, func() (err error) {
		topics, err = b.reader.Lookup(ctx, name)
		return err
	})
	return slices.DeleteFunc(topics, func(t fetch.Topic) bool { return !b.matches(pattern, t.Name) }), err
}

func topicNamed(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Topic, Name: name}
}

// Collect implements semantics.TopicBackend. A collection has no topic of its own:
// it is a cursor in each of those that match.
func (b *Backend) Collect(name, pattern semantics.Destination) (semantics.Store, error) {
	ctx, cancel := b.call()
	defer cancel()
	endTurn, err := b.takeTurn(ctx, name)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	e, err := b.readEntry(ctx, name)
	if err != nil {
		return nil, err
	}
	if e.Topic != "" {
		return nil, fmt.Errorf("%s exists, and is not a collection", name)
	}
	topics, err := b.matching(ctx, pattern)
	if err == nil && e.Pattern != pattern.Name {
		e, err = b.redirect(ctx, name, e, pattern, topics)
	}
	if err != nil {
		return nil, err
	}
	s := b.known(name)
	if s == nil {
		s = b.remember(&store{backend: b, name: name})
	}
	if s.claim != nil {
		s.claim.takeFrom(e)
	}
	return s, nil
}

// redirect starts a collection in the topics of a new pattern, and stops it in those of the old.
func (b *Backend) redirect(ctx context.Context, name semantics.Destination, old entry, pattern semantics.Destination, topics []fetch.Topic) (entry, error) {
	start := Start{Latest: true}
	var before []fetch.Partition
	if old.Pattern != "" {
		all, err := b.reader.Lookup(ctx, "")
		if err != nil {
			return old, err
		}
		before = partitionsOf(slices.DeleteFunc(all, func(t fetch.Topic) bool { return !b.matches(topicNamed(old.Pattern), t.Name) }))
	} else if placed := b.Place(pattern).Start; placed != (Start{}) {
		start = placed
	}
	turning := map[fetch.Partition]bool{}
	for _, p := range slices.Concat(before, partitionsOf(topics)) {
		if turning[p] = !turning[p]; !turning[p] {
			delete(turning, p) // it matches both
		}
	}
	offsets, err := b.startOffsets(ctx, start, slices.Collect(maps.Keys(turning)))
	if err != nil {
		return old, err
	}
	e := entry{Pattern: pattern.Name, Bounds: map[string][]int64{}}
	maps.Copy(e.Bounds, old.Bounds)
	for p, offset := range offsets {
		key := partitionKey(p)
		if e.Bounds[key] == nil && !b.matches(pattern, p.Topic) {
			e.Bounds[key] = []int64{0}
		}
		e.Bounds[key] = append(e.Bounds[key], offset)
	}
	return e, b.write(table.Changes{entryKey(name): e.encode()})
}
