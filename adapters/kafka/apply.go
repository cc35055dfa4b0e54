package kafka

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// Apply implements semantics.Backend.
func (b *Backend) Apply(batch *semantics.Batch, done func(error)) {
	j, err := b.jobOf(batch, done)
	if err != nil {
		b.callbacks.post(func() { done(refused(err)) })
		return
	}
	if b.ledger.submit(j, b.Timeout) && !j.transactional && len(j.sends) > 0 {
		b.outbox.add(j)
	}
}

func refused(cause error) error { return fmt.Errorf("%w: %w", semantics.ErrRefused, cause) }

func (b *Backend) jobOf(batch *semantics.Batch, done func(error)) (*job, error) {
	j := &job{done: done, acks: batch.Acks, marks: batch.Marks, syncAcks: batch.SyncAcks, fenced: batch.Fenced}
	if err := cmp.Or(j.addSends(batch), j.addRecords(batch.Records, b)); err != nil {
		return nil, err
	}
	if j.writes() { // it may time out, and so outlast the call of done
		j.acks, j.marks = slices.Clone(j.acks), slices.Clone(j.marks)
	}
	loneSend := len(j.sends) <= 1 && !j.changesProgress()
	j.transactional = batch.SyncAcks || batch.Fenced || len(j.rows) > 0 || batch.Atomic && !loneSend
	j.unhurried = !batch.Sync && !batch.SyncAcks && len(j.sends) == 0 && !j.changesProgress()
	return j, nil
}

// encoders come back only from sends that were confirmed: a producer may still hold any other record.
var encoders = sync.Pool{New: func() any { return new(record.Encoder) }}

// recycle follows the last use of the job's records.
func (j *job) recycle() {
	if j.encoder != nil {
		j.encoder.Reset()
		encoders.Put(j.encoder)
	}
}

// encodeAgain leaves the records of the last try to the producer that failed with them.
func (j *job) encodeAgain() {
	j.encoder = new(record.Encoder)
	for i := range j.sends {
		s := &j.sends[i]
		s.record = s.to.recordOf(s.message, j.encoder)
	}
}

func (j *job) addSends(batch *semantics.Batch) error {
	if len(batch.Sends) == 0 {
		return nil
	}
	j.sends, j.encoder = make([]send, 0, len(batch.Sends)), encoders.Get().(*record.Encoder)
	j.encoder.Grow(len(batch.Sends))
	j.echoable = len(batch.Acks) == 0 // a message that is moved may be part of a much larger buffer
	now := time.Now()                 // which kgo would ask for each record
	for _, s := range batch.Sends {
		for _, to := range s.To {
			to := to.(*store)
			if to.deleted.Load() {
				continue
			}
			if err := to.Accepts(s.Message); err != nil {
				return err
			}
			r := to.recordOf(s.Message, j.encoder)
			j.echoable = j.echoable && to.name.Kind == semantics.Queue && j.encoder.LastIsAt(to.name)
			r.Timestamp, j.sends = now, append(j.sends, send{to, s.Message, r})
		}
	}
	return nil
}

func (j *job) addRecords(records []semantics.Record, b *Backend) error {
	if len(records) > 0 {
		j.rows = table.Changes{}
	}
	for _, r := range records {
		if size, limit := len(r.Key)+len(r.Value), int(b.batchLimit(b.stateTopic()))-1024; size > limit {
			return fmt.Errorf("a state record has %d bytes, and the limit is %d", size, limit)
		}
		j.rows[table.Key{Group: recordRows, Item: r.Key}] = bytes.Clone(r.Value)
	}
	return nil
}
