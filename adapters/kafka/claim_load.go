package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// load finds the store's partitions, and its progress in them.
func (c *claim) load(ctx context.Context) error {
	b, s := c.store.backend, c.store
	e, err := b.readEntry(ctx, s.name)
	if err != nil {
		return err
	}
	if e.Deleted || e.Topic == "" && e.Pattern == "" { // another gateway has deleted it
		if s.collects() {
			return semantics.ErrGone
		}
		if _, err := b.declare(ctx, s.name); err != nil {
			return err
		}
	}
	rows, err := b.group(ctx, progressRows(s.name), "")
	if err != nil {
		return err
	}
	if _, err := b.reader.Lookup(ctx, c.watched(e)); err != nil {
		return fmt.Errorf("opening %s: %w", s.name, err)
	}
	stored := map[string]map[string][]byte{}
	for item, value := range rows {
		key, name, _ := strings.Cut(item, " ")
		if stored[key] == nil {
			stored[key] = map[string][]byte{}
		}
		stored[key][name] = value
	}
	c.ledger.mu.Lock()
	c.stored = stored
	c.ledger.mu.Unlock()
	c.takeFrom(e)
	return c.measure(ctx)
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
	if c.row != (table.Key{}) {
		c.ledger.release(c)
	}
}
