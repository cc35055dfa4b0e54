package semantics

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	tenurePrefix  = "tenure."
	tenureVersion = 1
	// gatherWait bounds how long a new owner waits for the last one's proxies.
	gatherWait = 5 * time.Second
)

// tenure is one claim on a queue or subscription, in a fleet. One that has had guests leaves a
// record. The next then delivers nothing until their proxies have said what they hold.
type tenure struct {
	fleet *fleet
	queue *queue
	stake *stake
	// previous is empty unless the tenure before this one had guests.
	id, previous string
	// gathering counts, under the queue's lock, the reasons to read nothing yet.
	gathering int
	index     *heldIndex

	recording sync.Mutex
	recorded  bool
}

type tenureRecord struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
}

// open claims a queue's store, unless another member has it.
func (f *fleet) open(q *queue) (Source, error) {
	s := q.stored
	if f == nil {
		return s.store.Open(q)
	}
	stake, err := f.reserve(s.target)
	if err != nil {
		return nil, err
	}
	t := &tenure{fleet: f, queue: q, stake: stake, id: randomName(), gathering: 1, index: &heldIndex{entries: map[string]Entry{}}}
	q.tenure = t
	source, err := s.store.Open(q)
	if errors.Is(err, ErrClaimed) {
		stake.refused()
		err = &Elsewhere{}
	} else if err == nil {
		stake.claimed(t.id, q.Lost)
		if err = t.inherit(); err != nil {
			source.Close()
		}
	}
	if err != nil {
		stake.release()
		return nil, err
	}
	return source, nil
}

func (t *tenure) key() string {
	name := digestOf(t.queue.stored.target.name, nil)
	return fmt.Sprintf("%s%x", tenurePrefix, name[:])
}

func (t *tenure) inherit() error {
	s := t.queue.stored
	var reading errgroup.Group
	reading.Go(s.reloadDoomed)
	reading.Go(func() error {
		records, err := s.backend.State(t.key())
		if err != nil || records[t.key()] == nil {
			return err
		}
		var record tenureRecord
		err = decodeRecord(records[t.key()], &record, &record.Version, tenureVersion)
		t.previous = record.ID
		return err
	})
	err := reading.Wait()
	if t.previous == "" {
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		t.gathering, t.index = 0, nil
	}
	return err
}

// gather follows the opening of the queue.
func (t *tenure) gather() {
	if t == nil || t.previous == "" {
		return
	}
	f, q := t.fleet, t.queue
	f.broker.errands.run(func() {
		ctx, cancel := context.WithTimeout(f.running, gatherWait)
		defer cancel()
		askEach[bool](ctx, f, append(f.InReach(), f.Self()), rejoin{q.stored.target.name, t.previous, f.Self()})
		// A proxy that has missed this must not be taken for one of the tenure before the next.
		if err := t.eraseRecord(false); err != nil {
			q.Lost(err)
		}
		t.gathered()
	})
}

func (t *tenure) gathered() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.gathering--; t.gathering == 0 {
		t.index = nil
		for _, l := range q.lanes {
			l.doomedGeneration = q.stored.doomed.generation.Load()
		}
		q.advance()
	}
}

func (t *tenure) isGathering() bool { return t != nil && t.gathering > 0 }

func (t *tenure) record() error {
	t.recording.Lock()
	defer t.recording.Unlock()
	if t.recorded {
		return nil
	}
	value, err := json.Marshal(tenureRecord{tenureVersion, t.id})
	if err == nil {
		err = t.write(value)
	}
	t.recorded = err == nil
	return err
}

// eraseRecord deletes this tenure's own, or else the one before.
func (t *tenure) eraseRecord(own bool) error {
	t.recording.Lock()
	defer t.recording.Unlock()
	if t.recorded != own {
		return nil
	}
	return t.write(nil)
}

func (t *tenure) write(value []byte) error {
	return t.queue.stored.backend.applyNow(&Batch{Records: []Record{{t.key(), value}}, Sync: true})
}

// close keeps the record if guests may have outlived the tenure.
func (t *tenure) close() {
	if t.queue.lost() == nil {
		_ = t.eraseRecord(true) // one that stays costs the next tenure a question
	}
	t.queue.source.Close()
	t.stake.release()
}

// welcome readies the queue for a new guest, and gives it what its proxy held under the last tenure.
func (t *tenure) welcome(g *guest, a *Attachment) (err error) {
	q := t.queue
	q.mu.Lock()
	if g.adopted = t.gathering > 0 && a.Tenure == t.previous; g.adopted {
		t.gathering++
		defer t.gathered()
	}
	q.mu.Unlock()
	if g.adopted {
		err = g.adopt(a)
	}
	q.mu.Lock()
	g.consumer.lastTag = a.Received
	q.mu.Unlock()
	if err != nil || a.Spec.Browse {
		return err
	}
	return t.record()
}

// rejoin is asked by the new owner of a store. It is answered once the proxies of the last have come.
type rejoin struct {
	Store        Destination
	Tenure, Heir string
}

func (r rejoin) answer(ctx context.Context, f *fleet) (any, error) {
	if own := f.stakes.claimOn(r.Store.String()); own != nil && own.tenure == r.Tenure {
		own.withdraw(errorOf(errMoved, "the gateway at %s has taken it over", r.Heir))
	}
	var following sync.WaitGroup
	for _, p := range f.proxies.of(r.Store) {
		following.Go(func() { p.follow(ctx, r.Tenure, r.Heir) })
	}
	following.Wait()
	return true, nil
}
