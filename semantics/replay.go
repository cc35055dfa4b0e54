package semantics

import (
	"fmt"
	"sync"
)

// replay is what remains to be done of a journal entry: one batch for each store,
// so that trying again does not repeat what has succeeded.
type replay struct {
	steps []replayStep
}

type replayStep struct {
	backend *backend
	batch   Batch
}

func (b *Broker) prepareReplay(id string, entry []byte) (*replay, error) {
	ops, err := decodeJournalEntry(entry)
	if err != nil {
		return nil, err
	}
	type storeKey struct {
		backend string
		store   Destination
	}
	byStore := map[storeKey][]journalOp{}
	for _, op := range ops {
		key := storeKey{op.backend, op.store}
		byStore[key] = append(byStore[key], op)
	}
	r := &replay{}
	for key, ops := range byStore {
		on := b.backends[key.backend]
		if on == nil {
			return nil, fmt.Errorf("an unfinished transaction needs backend %s, which the config no longer has", key.backend)
		}
		if value := ops[0].value; value != nil {
			r.steps = append(r.steps, replayStep{on, Batch{Records: []Record{{key.store.Name, value}}, Sync: true}})
			continue
		}
		t, err := b.targetNamed(on, key.store)
		if err != nil {
			return nil, err
		}
		if t != nil {
			r.add(id, t, ops)
		}
	}
	return r, nil
}

func (r *replay) add(entryID string, t *target, ops []journalOp) {
	sends := Batch{Sync: true, Atomic: true}
	var acked [][]byte
	for _, op := range ops {
		if op.message != nil {
			sends.Sends = append(sends.Sends, Send{Message: op.message, To: []Store{t.store}, Moved: true})
		} else if t.queue != nil {
			acked = append(acked, op.id)
		}
	}
	if len(sends.Sends) > 0 {
		r.steps = append(r.steps, replayStep{backend: t.backend, batch: sends})
	}
	if len(acked) > 0 {
		r.steps = append(r.steps, replayStep{t.backend, *t.queue.doom(fmt.Sprintf("%s%s.%d", doomedPrefix, entryID, len(r.steps)), acked)})
	}
}

// try applies the remaining steps, and keeps those that fail.
func (r *replay) try() (err error) {
	outcomes := make([]error, len(r.steps))
	var applying sync.WaitGroup
	for i := range r.steps {
		applying.Go(func() { outcomes[i] = r.steps[i].backend.applyNow(&r.steps[i].batch) })
	}
	applying.Wait()
	var remaining []replayStep
	for i, outcome := range outcomes {
		if outcome != nil {
			remaining, err = append(remaining, r.steps[i]), outcome
		}
	}
	r.steps = remaining
	return err
}

// targetNamed finds a store by the name that a record gives it. It returns nil for
// a subscription that has been deleted since. A queue stays pinned for good.
func (b *Broker) targetNamed(on *backend, name Destination) (*target, error) {
	switch {
	case name.Kind == Queue:
		q, err := b.queue(name)
		if err != nil {
			return nil, err
		}
		return q.target, nil
	case isSubscriptionStore(name):
		return b.subscriptions.targetNamed(name), nil
	default:
		return on.declare(name)
	}
}
