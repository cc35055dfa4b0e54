package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// load finds the store's partitions, and its progress in them.
func (c *claim) load(ctx context.Context) error {
	b, s := c.store.backend, c.store
	e, stored, err := b.readStore(ctx, s.name)
	if err != nil {
		return err
	}
	deleted := e.Deleted || e.Topic == "" && e.Pattern == "" // by another gateway
	if deleted && s.collects() {
		return semantics.ErrGone
	}
	_, err = b.reader.Lookup(ctx, c.watched(e))
	switch {
	case c.onlyLooks() && deleted && errors.Is(err, kerr.UnknownTopicOrPartition):
		return nil
	case !c.onlyLooks() && !s.collects() && (deleted || err != nil):
		_, err = b.declare(ctx, s.name) // which also waits for a broker that has not yet heard of a new topic
	}
	if err != nil {
		return fmt.Errorf("opening %s: %w", s.name, err)
	}
	c.ledger.mu.Lock()
	c.stored = stored
	c.ledger.mu.Unlock()
	c.takeFrom(e)
	return c.measure(ctx)
}

// readStore returns a store's entry, and the rows of its progress by partition. It
// reads once, as each reading waits for the transaction that is under way.
func (b *Backend) readStore(ctx context.Context, name semantics.Destination) (e entry, stored map[string]map[string][]byte, err error) {
	var value []byte
	stored = map[string]map[string][]byte{}
	err = b.state.Read(ctx, func(rows table.Rows) {
		value = rows[storeRows][name.String()].Value
		for item, row := range rows[progressRows(name)] {
			key, rest, _ := strings.Cut(item, " ")
			if stored[key] == nil {
				stored[key] = map[string][]byte{}
			}
			stored[key][rest] = row.Value
		}
	})
	if err == nil && value != nil {
		e, err = parseEntry(value)
	}
	return e, stored, err
}

// watched names the one topic of the store, or is empty if it may have several.
func (c *claim) watched(e entry) string {
	pattern := topicNamed(e.Pattern)
	if !c.store.collects() || pattern.IsPattern() {
		return c.store.spec.name
	}
	topic, _ := c.store.backend.topicOf(pattern) // Collect has checked it
	c.store.backend.noteAlias(topic, pattern)
	for key := range e.Bounds {
		if !strings.HasPrefix(key, topic+"/") {
			return ""
		}
	}
	return topic
}

// takeFrom sets which records are the store's.
func (c *claim) takeFrom(e entry) {
	reader, topics := c.store.backend.reader, &fetch.Watcher{Name: c.watched(e), Found: c.found}
	c.ledger.mu.Lock()
	reader.Unwatch(c.topics)
	c.entry, c.topics = e, topics
	for _, p := range c.parts {
		p.bound(e.Bounds[p.key])
	}
	c.ledger.mu.Unlock()
	if reader.Watch(topics); !c.isOpen() {
		reader.Unwatch(topics)
	}
}

func (p *part) bound(bounds []int64) {
	if p.begun = p.begun || bounds != nil; bounds == nil {
		bounds = []int64{0}
	}
	var omitted [][]int64
	omitted, p.limit = stretches(bounds)
	for _, stretch := range omitted {
		p.progress.Exclude(stretch[0], stretch[1])
	}
}

var errReplaced = errors.New("its Kafka topic was made again, or has lost records")

func (c *claim) found(t fetch.Topic) {
	b, destination := c.store.backend, c.store.name
	if c.store.collects() {
		destination, _ = b.destinationOf(t.Name)
	}
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	matches := !c.store.collects() || b.matches(topicNamed(c.entry.Pattern), t.Name)
	for _, partition := range t.Partitions() {
		key := partitionKey(partition)
		if c.phase != open || c.partOf == nil || c.partOf[partition] != nil || !matches && c.entry.Bounds[key] == nil {
			continue
		}
		restored, err := progress.Restore(c.stored[key])
		if err != nil {
			c.fail(fmt.Errorf("the progress of %s in %s: %w", c.store.name, key, err))
			return
		}
		p := &part{
			claim: c, index: len(c.parts), log: b.reader.Use(partition, c.ring), destination: destination,
			group: progressRows(c.store.name), key: key, progress: restored, begun: c.store.collects() || c.stored[key] != nil,
		}
		p.bound(c.entry.Bounds[key])
		delete(c.stored, key)
		c.parts, c.partOf[partition] = append(c.parts, p), p
		c.ring()
	}
}

// fail gives up the claim. It is called under the ledger's lock.
func (c *claim) fail(cause error) {
	c.store.backend.Log.Error("giving up a store on Kafka", "store", c.store.name.String(), "error", cause)
	c.lose(cause)
	if !c.onlyLooks() {
		c.ledger.release(c)
	}
}
