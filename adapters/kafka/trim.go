package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"jmsgate/adapters/kafka/internal/fetch"
)

const trimInterval = time.Second

// trimmer deletes the consumed records of our own topics. DeleteRecords is not
// fenced, so it is given only floors that are committed.
type trimmer struct {
	*cluster
	mu     sync.Mutex
	floors map[fetch.Partition]int64
	warned sync.Once
}

func (t *trimmer) raise(floors map[fetch.Partition]int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for p, floor := range floors {
		if floor > t.floors[p] {
			t.floors[p] = floor
		}
	}
}

func (t *trimmer) run(ctx context.Context) {
	for fetch.Pause(ctx, trimInterval) {
		t.trim(ctx)
	}
}

func (t *trimmer) trim(ctx context.Context) {
	t.mu.Lock()
	floors := maps.Clone(t.floors)
	clear(t.floors)
	t.mu.Unlock()
	if len(floors) == 0 {
		return
	}
	names := map[string]struct{}{}
	for p := range floors {
		names[p.Topic] = struct{}{}
	}
	// The request names a topic, which may have been deleted and made again.
	topics, err := t.reader.Existing(ctx, slices.Collect(maps.Keys(names)))
	if err != nil {
		t.raise(floors)
		return
	}
	var offsets kadm.Offsets
	asked := map[fetch.Partition]int64{}
	for _, p := range partitionsOf(topics) {
		if floor, ok := floors[p]; ok {
			offsets.AddOffset(p.Topic, p.Number, floor, -1)
			asked[p] = floor
		}
	}
	// Kafka answers once all replicas have deleted, which would hold up the admin's CreateTopics.
	responses, err := kadm.NewClient(t.poller).DeleteRecords(ctx, offsets)
	if err = errors.Join(err, responses.Error()); err != nil && fetch.Passing(err) {
		t.raise(asked)
	} else if err != nil {
		t.warned.Do(func() { t.Log.Warn("cannot delete consumed records from Kafka", "error", err) })
	}
}
