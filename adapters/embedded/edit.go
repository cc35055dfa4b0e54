package embedded

import "github.com/cockroachdb/pebble/v2"

// Pebble sorts all the range deletes of a memtable anew on the first read after
// each one, so a memtable that has gathered this many is flushed.
const maxRangeDeletes = 1024

// edit gathers changes into a Pebble batch. Its first error is final: after a
// failed write or sync nobody knows what the log holds, so nothing may follow.
type edit struct {
	db    *database
	batch *pebble.Batch
	err   error

	scratch      []byte
	logged       uint64 // bytes since the logs were last shrunk
	rangeDeletes int    // in the current memtable
	memtable     uint64 // which that is, by the number of logs begun
}

func newEdit(db *database) *edit {
	return &edit{db: db, batch: db.pebble.NewBatch(pebble.WithMaxRetainedSizeBytes(2 * db.sizes.commit()))}
}

func (e *edit) check(err error) {
	if e.err == nil {
		e.err = err
	}
}

// reserve adds a key, and returns an empty slice with room for exactly its value.
func (e *edit) reserve(k key, size int) []byte {
	op := e.batch.SetDeferred(keySize, size)
	copy(op.Key, k[:])
	e.check(op.Finish())
	return op.Value[:0:size]
}

func (e *edit) set(k key, value []byte) { copy(e.reserve(k, len(value))[:len(value)], value) }

func (e *edit) setNumbers(k key, numbers ...uint64) {
	e.scratch = appendNumbers(e.scratch[:0], numbers...)
	e.set(k, e.scratch)
}

func (e *edit) delete(k key) {
	op := e.batch.DeleteDeferred(keySize)
	copy(op.Key, k[:])
	e.check(op.Finish())
}

func (e *edit) deleteSpan(keys span) {
	e.check(e.batch.DeleteRange(keys.from, keys.to, nil))
	e.rangeDeletes++
}

func (e *edit) setRecord(name string, value []byte) {
	if value == nil {
		e.check(e.batch.Delete(recordKey(name), nil))
	} else {
		e.check(e.batch.Set(recordKey(name), value, nil))
	}
}

func (e *edit) isLarge() bool { return e.batch.Len() >= e.db.sizes.commit() }

// commit applies the changes as one. With sync, it waits until they and all
// earlier ones are durable.
func (e *edit) commit(sync bool) {
	defer e.batch.Reset()
	e.logged += uint64(e.batch.Len())
	switch {
	case e.err != nil:
	case sync:
		e.commitAndSync()
	case !e.batch.Empty():
		e.check(e.db.pebble.Apply(e.batch, pebble.NoSync))
	}
	if e.err == nil {
		e.limitRangeDeletes()
	}
}

func (e *edit) commitAndSync() {
	if e.batch.Empty() {
		e.check(e.batch.LogData(nil, nil)) // Pebble does not sync for an empty batch
	}
	// Apply would end the process if the sync failed; SyncWait returns the error.
	if e.check(e.db.pebble.ApplyNoSyncWait(e.batch, pebble.Sync)); e.err == nil {
		e.check(e.batch.SyncWait())
	}
}

func (e *edit) limitRangeDeletes() {
	if e.rangeDeletes >= maxRangeDeletes {
		_, err := e.db.pebble.AsyncFlush()
		e.check(err)
	}
	if memtable := e.db.logsBegun.Load(); memtable != e.memtable {
		e.memtable, e.rangeDeletes = memtable, 0
	}
}
