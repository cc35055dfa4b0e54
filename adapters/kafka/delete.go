package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
)

// Delete implements semantics.Store. It first moves the store's start to the end of
// its topic, so a crash, or a topic that we may not delete, leaves it empty.
func (s *store) Delete() error {
	return s.exclusively(func(ctx context.Context) error {
		if s.deleted.Load() {
			return nil
		}
		if s.claim != nil {
			s.claim.Close()
		}
		c, err := s.acquire(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		ends, err := s.empty(ctx, c)
		if err != nil {
			return err
		}
		b := s.backend
		s.deleted.Store(true)
		b.mu.Lock()
		delete(b.stores, s.name)
		b.mu.Unlock()
		if s.spec.trimmed && b.Create && b.deleteTopic(ctx, s.spec.name) {
			c.save(table.Changes{entryKey(s.name): nil})
		} else if s.spec.trimmed {
			b.trimmer.raise(ends)
		}
		c.Close()
		return b.ledger.flush(ctx)
	})
}

func (s *store) empty(ctx context.Context, c *claim) (ends map[fetch.Partition]int64, err error) {
	b, changes := s.backend, table.Changes{entryKey(s.name): nil}
	if !s.collects() {
		topics, err := b.reader.Lookup(ctx, s.spec.name)
		if err == nil {
			ends, err = b.reader.Offsets(ctx, fetch.Latest, partitionsOf(topics)...)
		}
		if err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil, err
		}
		changes[entryKey(s.name)] = entry{Topic: s.spec.name, Deleted: true, Bounds: startingAt(ends)}.encode()
	}
	rows, err := b.group(ctx, progressRows(s.name), "")
	if err != nil {
		return nil, err
	}
	var copies []string
	for item, value := range rows {
		changes[table.Key{Group: progressRows(s.name), Item: item}] = nil
		if held, ok := progress.CopyIn(item, value); ok {
			copies = append(copies, held.Key)
		}
	}
	c.save(changes)
	if err := b.ledger.flush(ctx); err != nil {
		return nil, err
	}
	b.ledger.mu.Lock()
	defer b.ledger.mu.Unlock()
	if c.phase != open {
		return nil, c.errEnded()
	}
	b.ledger.spent = append(b.ledger.spent, copies...)
	return ends, nil
}

// deleteTopic waits until the topic is out of sight, so that its name can be used again.
func (b *Backend) deleteTopic(ctx context.Context, topic string) bool {
	if _, err := b.admin.DeleteTopic(ctx, topic); err != nil {
		b.Log.Warn("cannot delete a Kafka topic, and will only empty it", "topic", topic, "error", err)
		return false
	}
	b.sender.Load().forget(topic)
	b.ledger.mu.Lock()
	b.ledger.deletedTopics = append(b.ledger.deletedTopics, topic)
	b.ledger.mu.Unlock()
	return nil == fetch.Retry(ctx, always, func() error {
		if _, err := b.reader.Lookup(ctx, topic); !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return errors.Join(err, kerr.TopicAlreadyExists)
		}
		return nil
	})
}
