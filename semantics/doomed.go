package semantics

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
)

const (
	doomedPrefix  = "acknowledged."
	doomedVersion = 1
	// doomedPerRecord keeps a record small.
	doomedPerRecord = 1000
)

// doomed are the messages of a queue that a replayed transaction acknowledged. Only
// their ids are known, so each is dropped when it comes back. Some never will, and
// the ids are forgotten once a lane has read the queue from start to end.
type doomed struct {
	// generation rises whenever ids are added.
	generation atomic.Uint64
	any        atomic.Bool

	mu      sync.Mutex
	ids     map[string]struct{}
	records []string
}

// doomedRecord is the stored form of some of the ids.
type doomedRecord struct {
	Version int      `json:"version"`
	Kind    Kind     `json:"kind"`
	Store   string   `json:"store"`
	IDs     [][]byte `json:"ids"`
}

func (d *doomed) add(recordKey string, ids [][]byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ids == nil {
		d.ids = map[string]struct{}{}
	}
	for _, id := range ids {
		d.ids[string(id)] = struct{}{}
	}
	d.records = append(d.records, recordKey)
	d.generation.Add(1)
	d.any.Store(true)
}

// identity tells a message from all others of its store. Its id alone does not: the parts of
// a composite send share one, as do the dead letters of several subscriptions.
func (m *Message) identity() []byte {
	return bytes.Join([][]byte{
		m.ID(), m.field(fieldDestination), m.property(PropertyOriginalDestination).Text, m.property(PropertyOriginalSubscription).Text,
	}, []byte{0})
}

// take reports whether m is doomed, once for each id.
func (d *doomed) take(m *Message) bool {
	if !d.any.Load() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	id, found := d.find(m)
	delete(d.ids, id)
	return found
}

func (d *doomed) has(m *Message) bool {
	if !d.any.Load() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	_, found := d.find(m)
	return found
}

func (d *doomed) find(m *Message) (id string, found bool) {
	if _, plain := d.ids[string(m.ID())]; plain { // an entry may name a message by its id alone
		return string(m.ID()), true
	}
	id = string(m.identity())
	_, found = d.ids[id]
	return id, found
}

// forgetDoomed follows a lane's reading of the whole queue.
func (q *queue) forgetDoomed(l *lane) {
	d := &q.stored.doomed
	if !d.any.Load() {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if l.doomedGeneration != d.generation.Load() {
		return
	}
	// The records go only once the acknowledgements are durable.
	var deletions Batch
	for _, key := range d.records {
		deletions.Records = append(deletions.Records, Record{Key: key})
	}
	d.ids, d.records = nil, nil
	d.any.Store(false)
	q.applyChanges()
	on := q.stored.backend
	on.Apply(&Batch{SyncAcks: true}, func(err error) {
		if err == nil && q.lost() == nil {
			on.Apply(&deletions, func(error) {}) // a record that stays is deleted after the next start
		}
	})
}

func (b *Broker) loadDoomed(on *backend) error {
	records, err := on.State(doomedPrefix)
	if err != nil {
		return err
	}
	for key, value := range records {
		var record doomedRecord
		if err := decodeRecord(value, &record, &record.Version, doomedVersion); err != nil {
			return fmt.Errorf("stored record %s: %w", key, err)
		}
		t, err := b.targetNamed(on, Destination{record.Kind, record.Store})
		if err != nil {
			return err
		}
		if t != nil && t.queue != nil {
			t.queue.doomed.add(key, record.IDs)
		}
	}
	return nil
}

func decodeRecord(value []byte, record any, version *int, known int) error {
	if err := json.Unmarshal(value, record); err != nil {
		return err
	}
	if *version != known {
		return fmt.Errorf("it has format version %d, and this release reads %d", *version, known)
	}
	return nil
}
