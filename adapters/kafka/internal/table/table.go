// Package table keeps in memory the rows of a compacted topic with one partition.
package table

import (
	"context"
	"fmt"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
)

// TombstoneLife is the least delete.retention.ms of a table's topic. A table that
// has heard nothing for half as long may have missed a deletion, and starts again.
const TombstoneLife = 10 * time.Minute

// Row is a value, and the offset at which it was written.
type Row struct {
	Value  []byte
	Offset int64
}

// Rows are by group and item.
type Rows map[string]map[string]Row

// Table follows its topic until Close.
type Table struct {
	reader *fetch.Reader
	log    *fetch.Use
	stop   context.CancelFunc
	ended  chan struct{}

	mu      sync.Mutex
	rows    Rows
	next    int64
	damage  error
	changed chan struct{}
}

// Open starts to read a partition.
func Open(reader *fetch.Reader, partition fetch.Partition) *Table {
	grown := make(chan struct{}, 1)
	ctx, stop := context.WithCancel(context.Background())
	t := &Table{reader: reader, stop: stop, ended: make(chan struct{}), rows: Rows{}, changed: make(chan struct{})}
	t.log = reader.Use(partition, func() { fetch.Signal(grown) })
	go t.follow(ctx, grown)
	return t
}

// Close stops the table.
func (t *Table) Close() {
	t.stop()
	<-t.ended
	t.log.Release()
}

// Read calls view with all that was committed before the call. view may keep the
// values, but not the maps.
func (t *Table) Read(ctx context.Context, view func(Rows)) error {
	ends, err := t.reader.Measure(ctx, t.log.Log)
	if err != nil {
		return err
	}
	end, ok := ends[t.log.Partition]
	if !ok {
		return fmt.Errorf("topic %s is gone, has lost records, or may not be read", t.log.Topic)
	}
	return t.Await(ctx, end, func(rows Rows) bool { view(rows); return true })
}

// Await calls satisfied once the table has all before offset end, and again at
// each change until it returns true.
func (t *Table) Await(ctx context.Context, end int64, satisfied func(Rows) bool) error {
	for {
		t.mu.Lock()
		changed, damage := t.changed, t.damage
		done := damage == nil && t.next >= end && satisfied(t.rows)
		t.mu.Unlock()
		if done || damage != nil {
			return damage
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("waiting for topic %s: %w", t.log.Topic, context.Cause(ctx))
		}
	}
}

func (t *Table) follow(ctx context.Context, grown <-chan struct{}) {
	defer close(t.ended)
	// The wall clock, since the monotonic one stands still while a machine sleeps.
	heard := time.Now().Round(0)
	for ctx.Err() == nil {
		chunk, err := t.log.Read(ctx, t.next)
		switch {
		case err != nil:
			fetch.Pause(ctx, fetch.RetryPause)
		case chunk == nil:
			select {
			case <-grown:
			case <-ctx.Done():
			}
		case time.Since(heard) > TombstoneLife/2:
			heard = time.Now().Round(0)
			t.restart()
		default:
			heard = time.Now().Round(0)
			t.apply(chunk)
		}
	}
}

func (t *Table) restart() {
	t.log.Forget()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rows, t.next = Rows{}, 0
}

func (t *Table) apply(chunk *fetch.Chunk) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, record := range chunk.Since(t.next) {
		key, value, err := parse(record)
		switch group := t.rows[key.Group]; {
		case err != nil:
			t.damage = fmt.Errorf("topic %s: %w, at offset %d", t.log.Topic, err, record.Offset)
		case value == nil:
			if delete(group, key.Item); len(group) == 0 {
				delete(t.rows, key.Group)
			}
		case group == nil:
			t.rows[key.Group] = map[string]Row{key.Item: {value, record.Offset}}
		default:
			group[key.Item] = Row{value, record.Offset}
		}
	}
	t.next = chunk.Next
	close(t.changed)
	t.changed = make(chan struct{})
}
