package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// entry is the row that says that a store exists, and which records are its own.
type entry struct {
	// Topic is that of a queue or a private store, and Pattern that of a collection.
	Topic   string `json:"topic,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Deleted keeps the Bounds of a topic that has outlived its store.
	Deleted bool `json:"deleted,omitempty"`
	// Bounds has the offsets at which a store starts, stops, starts again and so on
	// to take a partition's records. One that is not listed is taken whole.
	Bounds map[string][]int64 `json:"bounds,omitempty"`
}

func entryKey(name semantics.Destination) table.Key {
	return table.Key{Group: storeRows, Item: name.String()}
}

// partitionKey has the topic's id, so that nothing stored applies to its successor.
func partitionKey(p fetch.Partition) string { return fmt.Sprintf("%s/%x/%d", p.Topic, p.ID, p.Number) }

func parseEntry(value []byte) (e entry, err error) {
	if err := json.Unmarshal(value, &e); err != nil {
		return e, fmt.Errorf("the entry of a store is damaged: %w", err)
	}
	return e, nil
}

func (e entry) encode() []byte {
	value, _ := json.Marshal(e) // it has nothing that could fail
	return value
}

// readEntry returns the zero entry if there is none.
func (b *Backend) readEntry(ctx context.Context, name semantics.Destination) (entry, error) {
	var value []byte
	err := b.state.Read(ctx, func(rows table.Rows) { value = rows[storeRows][name.String()].Value })
	if err != nil || value == nil {
		return entry{}, err
	}
	return parseEntry(value)
}

// stretches returns what to leave out of a partition, as pairs of offsets, and where to stop.
func stretches(bounds []int64) (omitted [][]int64, limit int64) {
	edges := append([]int64{0}, bounds...)
	if limit = math.MaxInt64; len(edges)%2 == 1 {
		edges, limit = edges[:len(edges)-1], edges[len(edges)-1]
	}
	return slices.Collect(slices.Chunk(edges, 2)), limit
}

// startOffsets resolves a Start. It leaves out the partitions that are taken whole.
func (b *Backend) startOffsets(ctx context.Context, start Start, partitions []fetch.Partition) (map[fetch.Partition]int64, error) {
	if !start.Latest && start.Time.IsZero() {
		return nil, nil
	}
	offsets, err := b.reader.Offsets(ctx, fetch.Latest, partitions...)
	if err != nil || start.Latest {
		return offsets, err
	}
	timed, err := b.reader.Offsets(ctx, start.Time.UnixMilli(), partitions...)
	maps.DeleteFunc(timed, func(_ fetch.Partition, offset int64) bool { return offset < 0 })
	maps.Copy(offsets, timed)
	return offsets, err
}

func startingAt(offsets map[fetch.Partition]int64) map[string][]int64 {
	bounds := map[string][]int64{}
	for p, offset := range offsets {
		bounds[partitionKey(p)] = []int64{offset}
	}
	return bounds
}

func partitionsOf(topics []fetch.Topic) (partitions []fetch.Partition) {
	for _, t := range topics {
		partitions = append(partitions, t.Partitions()...)
	}
	return partitions
}
