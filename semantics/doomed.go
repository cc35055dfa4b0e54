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

// doomedRecords gives at least one, with keys that begin with prefix.
func doomedRecords(prefix string, store Destination, ids [][]byte) (records []Record) {
	for len(records) == 0 || len(ids) > 0 {
		n := min(len(ids), doomedPerRecord)
		value, _ := json.Marshal(doomedRecord{doomedVersion, store.Kind, store.Name, ids[:n]}) // nothing in it can fail
		records, ids = append(records, Record{fmt.Sprintf("%s.%d", prefix, len(records)), value}), ids[n:]
	}
	return records
}

// doom has some messages dropped when they come back, and returns the batch that makes that last.
func (s *storedQueue) doom(prefix string, ids [][]byte) *Batch {
	records := doomedRecords(prefix, s.target.name, ids)
	for _, record := range records {
		s.doomed.add(record.Key, ids)
		ids = nil
	}
	return &Batch{Records: records, Sync: true}
}

func readDoomed(on *backend, prefix string) (map[string]*doomedRecord, error) {
	values, err := on.State(prefix)
	if err != nil {
		return nil, err
	}
	records := map[string]*doomedRecord{}
	for key, value := range values {
		record := new(doomedRecord)
		if err := decodeRecord(value, record, &record.Version, doomedVersion); err != nil {
			return nil, fmt.Errorf("stored record %s: %w", key, err)
		}
		records[key] = record
	}
	return records, nil
}

// reloadDoomed is for a claim in a fleet, where other members write and delete the records.
func (s *storedQueue) reloadDoomed() error {
	records, err := readDoomed(s.backend, doomedPrefix)
	d := &s.doomed
	d.mu.Lock()
	d.ids, d.records = nil, nil
	d.any.Store(false)
	d.mu.Unlock()
	for key, record := range records {
		if (Destination{record.Kind, record.Store}) == s.target.name {
			d.add(key, record.IDs)
		}
	}
	return err
}

func (b *Broker) loadDoomed(on *backend) error {
	if b.fleet != nil {
		return nil // each claim reads its own
	}
	records, err := readDoomed(on, doomedPrefix)
	if err != nil {
		return err
	}
	for key, record := range records {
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
