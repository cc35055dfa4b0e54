package semantics

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	id    string
	// previous are the tenures whose proxies may still hold messages: the last that delivered
	// any, and those since.
	previous []string
	// gathering counts, under the queue's lock, the reasons to read nothing yet.
	gathering int
	index     *heldIndex

	recording sync.Mutex
	recorded  bool
}

// tenureRecord has a key of its own, since RabbitMQ takes the late write of an owner that was paused.
type tenureRecord struct {
	Version int `json:"version"`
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

func (t *tenure) keyOf(id string) string {
	name := digestOf(t.queue.stored.target.name, nil)
	return fmt.Sprintf("%s%x.%s", tenurePrefix, name[:], id)
}

func (t *tenure) inherit() error {
	s := t.queue.stored
	var reading errgroup.Group
	reading.Go(s.reloadDoomed)
	reading.Go(func() error {
		prefix := t.keyOf("")
		records, err := s.backend.State(prefix)
		for key, value := range records {
			var record tenureRecord
			err = cmp.Or(err, decodeRecord(value, &record, &record.Version, tenureVersion))
			t.previous = append(t.previous, strings.TrimPrefix(key, prefix))
		}
		return err
	})
	err := reading.Wait()
	if t.previous == nil {
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		t.gathering, t.index = 0, nil
	}
	return err
}

// gather follows the opening of the queue.
func (t *tenure) gather() {
	if t == nil || t.previous == nil {
		return
	}
	f, q := t.fleet, t.queue
	f.broker.errands.run(func() {
		ctx, cancel := context.WithTimeout(f.running, gatherWait)
		defer cancel()
		askEach[bool](ctx, f, append(f.InReach(), f.Self()), rejoin{q.stored.target.name, t.previous, f.Self()})
		// What a proxy that has missed this holds may now go to others, so the next tenure must not believe it.
		var deletions []Record
		for _, id := range t.previous {
			deletions = append(deletions, Record{Key: t.keyOf(id)})
		}
		_ = t.write(deletions...) // a failure ends the queue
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

func (t *tenure) write(records ...Record) error {
	err := t.queue.lost()
	if err == nil {
		err = t.queue.stored.backend.applyNow(&Batch{Records: records, Sync: true, Atomic: true, Fenced: true})
	}
	if err != nil {
		t.queue.Lost(err)
	}
	return err
}

func (t *tenure) setRecorded(recorded bool) (err error) {
	t.recording.Lock()
	defer t.recording.Unlock()
	if t.recorded == recorded {
		return t.queue.lost()
	}
	record := Record{Key: t.keyOf(t.id)}
	if t.recorded = recorded; recorded {
		record.Value, err = json.Marshal(tenureRecord{tenureVersion})
	}
	if err != nil {
		return err
	}
	return t.write(record)
}

// countGuestsDeliveries is for an owner that stops. The proxies may be stopping too, and then
// tell no next owner what their clients had. On a backend that leases, that would cost a copy of each.
func (t *tenure) countGuestsDeliveries() {
	if t == nil || t.queue.stored.backend.traits.Leasing {
		return
	}
	for _, c := range t.queue.consumers {
		for _, d := range c.unacked.list {
			if d.entry != nil && d.tag <= c.sentTag && !c.credited { // which may be mere prefetch
				t.queue.mark(d.entry)
			}
		}
	}
}

// close leaves the record if the claim was lost, or the gateway stops: guests may outlive that.
func (t *tenure) close() {
	_ = t.setRecorded(false) // one that stays costs the next tenure a question
	t.queue.source.Close()
	t.stake.release()
}

// welcome readies the queue for a new guest, and gives it what its proxy held under the last tenure.
func (t *tenure) welcome(g *guest, a *Attachment) (err error) {
	q := t.queue
	q.mu.Lock()
	if g.adopted = t.gathering > 0 && slices.Contains(t.previous, a.Tenure); g.adopted {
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
	return t.setRecorded(true)
}

// rejoin is asked by the new owner of a store. It is answered once the proxies of the last have come.
type rejoin struct {
	Store   Destination
	Tenures []string
	Heir    string
}

func (r rejoin) answer(ctx context.Context, f *fleet) (any, error) {
	if own := f.stakes.claimOn(r.Store.String()); own != nil && slices.Contains(r.Tenures, own.tenure) {
		own.withdraw(errorOf(errMoved, "the gateway at %s has taken it over", r.Heir))
	}
	var following sync.WaitGroup
	for _, p := range f.proxies.of(r.Store) {
		following.Go(func() { p.follow(ctx, r.Tenures, r.Heir) })
	}
	following.Wait()
	return true, nil
}
