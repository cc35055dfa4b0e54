package rabbitmq

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"jmsgate/semantics"
)

// job is a batch on its way: first its sends, then its records, then its acks and marks.
type job struct {
	*semantics.Batch
	backend *Backend
	// serial is the batch's place in the order of calls.
	serial  uint64
	records *change
	sources []*source
	settled bool
}

// Apply implements semantics.Backend.
func (b *Backend) Apply(batch *semantics.Batch, done func(error)) {
	j := &job{Batch: batch, backend: b}
	b.mu.Lock()
	closed := b.closed.Load()
	if !closed {
		b.batches.Add(1)
	}
	b.mu.Unlock()
	if closed {
		go done(refused(errClosed))
		return
	}
	err := j.admit()
	go func() {
		defer b.batches.Done()
		if err == nil {
			err = j.run()
		}
		done(err)
	}()
}

// admit does all that must follow the order of calls.
func (j *job) admit() error {
	if err := j.retainSources(); err != nil {
		j.releaseSources()
		return refused(err)
	}
	j.serial = j.backend.barrier.enter(len(j.sources) > 0)
	if len(j.Records) > 0 {
		records := make([]semantics.Record, len(j.Records))
		for i, r := range j.Records {
			records[i] = semantics.Record{Key: recordKeys + r.Key, Value: bytes.Clone(r.Value)}
		}
		j.records = j.backend.state.reserve(records)
	} else if len(j.Sends) == 0 {
		j.settle(true)
	}
	return nil
}

func (j *job) run() error {
	if !j.settled {
		err := j.store()
		if j.settle(err == nil); err != nil {
			return err
		}
	}
	if j.SyncAcks {
		if err := j.backend.barrier.await(j.backend.life, j.serial); err != nil {
			return err
		}
	}
	for _, s := range j.sources {
		if cause := s.lostCause(); cause != nil && !s.store.deleted.Load() {
			return cause
		}
	}
	return nil
}

func (j *job) store() error {
	b := j.backend
	ctx, cancel := context.WithTimeoutCause(b.life, b.options.Timeout, errNoAnswer)
	defer cancel()
	err := b.send(ctx, j.Sends)
	if j.records == nil {
		return err
	}
	if err != nil {
		b.state.withdraw(j.records)
		return err
	}
	if err = b.state.write(ctx, j.records); err != nil && len(j.Sends) > 0 {
		return fmt.Errorf("the messages were stored, and their records perhaps not: %s", err.Error())
	}
	return err
}

// retainSources keeps each claim until the batch is settled, even if it is closed meanwhile.
func (j *job) retainSources() error {
	var last semantics.Source
	retain := func(from semantics.Source) error {
		if from == last {
			return nil
		}
		last = from
		s := from.(*source)
		if err := s.retain(); err == nil {
			j.sources = append(j.sources, s)
		} else if !s.store.deleted.Load() {
			return err
		}
		return nil
	}
	var err error
	for i := 0; i < len(j.Acks) && err == nil; i++ {
		err = retain(j.Acks[i].Source)
	}
	for i := 0; i < len(j.Marks) && err == nil; i++ {
		err = retain(j.Marks[i].Source)
	}
	return err
}

func (j *job) releaseSources() {
	for _, s := range j.sources {
		s.letGo()
	}
}

func (j *job) settle(stored bool) {
	if j.settled = true; stored {
		for _, m := range j.Marks {
			m.Source.(*source).mark(m.Handle.Position, m.Attempts, j.serial)
		}
		for rest := j.Acks; len(rest) > 0; {
			rest = rest[0].Source.(*source).acknowledge(rest)
		}
	}
	j.backend.barrier.leave(j.serial, j.sources)
	j.releaseSources()
}

// send makes a queue again if it was deleted behind the gateway's back.
func (b *Backend) send(ctx context.Context, sends []semantics.Send) error {
	for again := false; ; again = true {
		parcels, shares, err := b.pack(sends)
		if err != nil || len(parcels) == 0 {
			return err
		}
		err = b.publishCounted(ctx, parcels, shares)
		if isMissing(err) {
			b.hasExchange.Store(false)
		}
		if again || !errors.Is(err, errNoQueue) {
			return err
		}
		for to := range shares {
			if s, isStore := to.(*store); isStore && s.name.Kind == semantics.Queue && !s.deleted.Load() {
				_ = b.administer(s.ensure) // if this fails, so does the next send
			}
		}
		if !errors.Is(err, semantics.ErrRefused) {
			return err
		}
	}
}

func (b *Backend) pack(sends []semantics.Send) (parcels []parcel, shares map[target]int64, err error) {
	parcels, shares = make([]parcel, 0, len(sends)), map[target]int64{}
	var draft semantics.Draft
	for _, send := range sends {
		for _, to := range send.To {
			s := to.(target)
			if s.isDeleted() {
				continue
			}
			if err := s.Accepts(send.Message); err != nil {
				return nil, nil, refused(err)
			}
			parcels = append(parcels, s.parcelOf(send.Message, &draft))
			shares[s]++
		}
	}
	return parcels, shares, nil
}

// publishCounted tells the stores' readers how many messages to wait for.
func (b *Backend) publishCounted(ctx context.Context, parcels []parcel, shares map[target]int64) error {
	reached := map[*traffic]int64{}
	for s, count := range shares {
		for _, receiver := range s.receivers() {
			reached[&receiver.traffic] += count
			receiver.traffic.published.Add(count)
		}
	}
	err := b.publisher.publish(ctx, parcels)
	for t, count := range reached {
		if err == nil {
			t.confirmed.Add(count)
		} else {
			t.published.Add(-count)
		}
	}
	return err
}
