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
	var offsets kadm.Offsets
	for p, floor := range floors {
		// The request names a topic, which may have been deleted and made again.
		if topics, _ := t.reader.Lookup(ctx, p.Topic); slices.ContainsFunc(topics, func(t fetch.Topic) bool { return t.ID == p.ID }) {
			offsets.AddOffset(p.Topic, p.Number, floor, -1)
		}
	}
	if len(offsets) == 0 {
		return
	}
	// What fails is covered by the next floor of that partition.
	responses, err := t.admin.DeleteRecords(ctx, offsets)
	if err = errors.Join(err, responses.Error()); !fetch.Passing(err) {
		t.warned.Do(func() { t.Log.Warn("cannot delete consumed records from Kafka", "error", err) })
	}
}
