package semantics

import (
	"cmp"
	"errors"
	"slices"
)

// plan is a set of changes, as one batch for each backend that it touches.
type plan struct {
	parts []part
	// atomic asks for all or nothing where that is to be had in one batch.
	// transactional asks for it at any price.
	atomic, transactional bool
}

type part struct {
	backend *backend
	batch   Batch
	// stores backs the To of all the sends, in order, and targets tells what each is.
	stores  []Store
	targets []*target
	// promises counts the records that stand for acknowledgements at other gateways.
	promises int
}

func (p *plan) on(b *backend) *part {
	for i := range p.parts {
		if p.parts[i].backend == b {
			return &p.parts[i]
		}
	}
	// Growing in place keeps the room that an earlier use left there.
	p.parts = slices.Grow(p.parts, 1)[:len(p.parts)+1]
	added := &p.parts[len(p.parts)-1]
	added.backend = b
	return added
}

// send adds a copy of m. Copies of one message that follow each other are one Send.
func (p *plan) send(m *Message, to *target, moved bool) {
	part := p.on(to.backend)
	batch := &part.batch
	if n := len(batch.Sends); n == 0 || batch.Sends[n-1].Message != m {
		batch.Sends = append(batch.Sends, Send{Message: m, Moved: moved})
		batch.Sync = batch.Sync || m.Persistent()
	}
	part.stores, part.targets = append(part.stores, to.store), append(part.targets, to)
	last := &batch.Sends[len(batch.Sends)-1]
	last.To = part.stores[len(part.stores)-len(last.To)-1:]
}

func (p *plan) ack(on *backend, source Source, handle Handle) {
	batch := &p.on(on).batch
	batch.Acks = append(batch.Acks, Ack{source, handle})
}

// merge adds a later plan, which must stay as it is for as long as p is in use.
func (p *plan) merge(later *plan) {
	p.atomic, p.transactional = p.atomic || later.atomic, p.transactional || later.transactional
	for i := range later.parts {
		from := &later.parts[i]
		into := p.on(from.backend)
		into.promises += from.promises
		into.targets = append(into.targets, from.targets...)
		into.batch.Sends = append(into.batch.Sends, from.batch.Sends...)
		into.batch.Acks = append(into.batch.Acks, from.batch.Acks...)
		into.batch.Records = append(into.batch.Records, from.batch.Records...)
		into.batch.Fenced = into.batch.Fenced || from.batch.Fenced
		into.batch.Sync = into.batch.Sync || from.batch.Sync
		into.batch.SyncAcks = into.batch.SyncAcks || from.batch.SyncAcks
	}
}

func (p *plan) reset() {
	for i := range p.parts {
		old := &p.parts[i]
		*old = part{
			batch:  Batch{Sends: emptied(old.batch.Sends), Acks: emptied(old.batch.Acks)},
			stores: emptied(old.stores), targets: emptied(old.targets),
		}
	}
	*p = plan{parts: p.parts[:0]}
}

// journal returns the journal that the plan must go through, if any. One on a
// shared backend is preferred, since it outlives the gateway's disk.
func (p *plan) journal() *journal {
	if !p.transactional {
		return nil
	}
	var chosen *backend
	changes, backends := 0, 0
	for i := range p.parts {
		part := &p.parts[i]
		if n := len(part.targets) + len(part.batch.Acks) + part.promises; n > 0 {
			changes, backends = changes+n, backends+1
			if chosen == nil || part.backend.traits.Shared && !chosen.traits.Shared {
				chosen = part.backend
			}
		}
	}
	if changes < 2 || backends == 1 && chosen.traits.Atomic {
		return nil
	}
	return chosen.journal
}

// apply stores the plan, and waits for the outcome. Across backends all sends come
// before any acknowledgement, so that a crash can repeat a message but not lose it.
func (p *plan) apply() error {
	if len(p.parts) == 1 {
		return p.parts[0].backend.applyNow(p.soleBatch())
	}
	senders := 0
	for i := range p.parts {
		senders += min(len(p.parts[i].batch.Sends), 1)
	}
	// A duplicate id must not be stored before its message, which may be on another backend.
	recordsFirst := func(b *Batch) bool { return senders == 1 && len(b.Sends) > 0 }
	err := p.applyEach(func(b *Batch) Batch {
		first := Batch{Sends: b.Sends, Sync: b.Sync, Atomic: p.atomic}
		if recordsFirst(b) {
			first.Records, first.Fenced = b.Records, b.Fenced
		}
		return first
	})
	if err == nil {
		err = p.applyEach(func(b *Batch) Batch {
			second := Batch{Acks: b.Acks, SyncAcks: b.SyncAcks}
			if !recordsFirst(b) && len(b.Records) > 0 {
				second.Records, second.Sync = b.Records, true
			}
			return second
		})
		if senders > 0 {
			err = storedInPart(err)
		}
	}
	return err
}

func (p *plan) soleBatch() *Batch {
	batch := &p.parts[0].batch
	batch.Atomic = p.atomic
	return batch
}

func (p *plan) applyEach(pick func(*Batch) Batch) (err error) {
	outcomes, started := make(chan error, len(p.parts)), 0
	for i := range p.parts {
		on, batch := p.parts[i].backend, pick(&p.parts[i].batch)
		if len(batch.Sends)+len(batch.Records)+len(batch.Acks) > 0 || batch.SyncAcks {
			on.Apply(&batch, func(err error) { outcomes <- on.explain(err) })
			started++
		}
	}
	for range started {
		err = cmp.Or(err, <-outcomes)
	}
	if started > 1 {
		return storedInPart(err)
	}
	return err
}

// storedInPart keeps the refusal of one batch from being taken for that of a whole plan.
func storedInPart(err error) error {
	if errors.Is(err, ErrRefused) {
		return errorOf(ErrUnavailable, "what was not confirmed may be stored in part: %s", err.Error())
	}
	return err
}

// applyNow stores a batch and waits for the outcome.
func (on *backend) applyNow(batch *Batch) error {
	outcome := make(chan error, 1)
	on.Apply(batch, func(err error) { outcome <- err })
	return on.explain(<-outcome)
}

func (on *backend) explain(outcome error) error {
	switch {
	case outcome == nil:
		return nil
	case errors.Is(outcome, ErrRefused):
		return errorOf(ErrUnavailable, "backend %s: %w", on.name, outcome)
	default:
		return errorOf(ErrUnavailable, "backend %s: %w; what was not confirmed may or may not be stored", on.name, outcome)
	}
}

// awaitRecord returns the value of a record whose batch had an unknown outcome, once the backend can tell.
func (on *backend) awaitRecord(key string, stop <-chan struct{}) ([]byte, error) {
	for {
		var records map[string][]byte
		err := on.applyNow(&Batch{SyncAcks: true})
		if err == nil {
			records, err = on.State(key)
		}
		if err == nil || !pause(stop, retryPause) {
			return records[key], err
		}
	}
}
