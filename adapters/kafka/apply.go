package kafka

import (
	"bytes"
	"fmt"
	"slices"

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
		b.send(j)
	}
}

func refused(cause error) error { return fmt.Errorf("%w: %w", semantics.ErrRefused, cause) }

// jobOf keeps nothing of the batch, since a job may outlast the call of done.
func (b *Backend) jobOf(batch *semantics.Batch, done func(error)) (*job, error) {
	j := &job{done: done, acks: slices.Clone(batch.Acks), marks: slices.Clone(batch.Marks), syncAcks: batch.SyncAcks}
	j.sends = make([]send, 0, len(batch.Sends))
	for _, s := range batch.Sends {
		for _, to := range s.To {
			to := to.(*store)
			if to.deleted.Load() {
				continue
			}
			if err := to.Accepts(s.Message); err != nil {
				return nil, err
			}
			j.sends = append(j.sends, send{to, to.recordOf(s.Message)})
		}
	}
	if len(batch.Records) > 0 {
		j.rows = table.Changes{}
	}
	for _, r := range batch.Records {
		if size, limit := len(r.Key)+len(r.Value), int(b.batchLimit(b.stateTopic()))-1024; size > limit {
			return nil, fmt.Errorf("a state record has %d bytes, and the limit is %d", size, limit)
		}
		j.rows[table.Key{Group: recordRows, Item: r.Key}] = bytes.Clone(r.Value)
	}
	loneSend := len(j.sends) <= 1 && !j.changesProgress()
	j.transactional = batch.SyncAcks || len(j.rows) > 0 || batch.Atomic && !loneSend
	return j, nil
}
