package semantics

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jmsgate/semantics/selector"
)

const (
	// journalSlots is how many gateways can commit through one backend at a time.
	journalSlots      = 4
	fleetJournalSlots = 16
	// journalPiece is the most of an entry that one message carries.
	journalPiece  = 512 << 10
	propertyPiece = "piece"
	propertyOf    = "of"

	maxReplayPause = 4 * time.Second
)

func journalName(slot int) Destination { return Destination{Private, "journal." + strconv.Itoa(slot)} }

func needsJournal(atomic bool, backends int) bool { return !atomic || backends > 1 }

// journal makes a transaction all or nothing where no one batch can. The whole of it
// is first stored as one entry. From then on it is committed: whatever then fails, or
// is cut short by a crash, is replayed from the entry, so messages may be repeated.
type journal struct {
	broker *Broker
	slots  []*target
	// run begins the ids of this process's entries.
	run     string
	counter atomic.Uint64

	// orphaned says that a member of the fleet is lost.
	orphaned signal
	stop     chan struct{}
	running  sync.WaitGroup

	claiming sync.Mutex
	keeper   *journalKeeper

	mu sync.Mutex
	// unfinished are the entries that must stay in the journal.
	unfinished map[string]bool
}

func newJournal(b *Broker, on *backend, slots int) (*journal, error) {
	j := &journal{
		broker: b, slots: make([]*target, slots), run: randomName(), orphaned: newSignal(),
		stop: make(chan struct{}), unfinished: map[string]bool{},
	}
	var declaring errgroup.Group
	for slot := range j.slots {
		declaring.Go(func() (err error) {
			j.slots[slot], err = on.declare(journalName(slot))
			return err
		})
	}
	return j, declaring.Wait()
}

// claim replays every slot that no live gateway has, and keeps the first for this one.
func (j *journal) claim() (*journalKeeper, error) {
	j.claiming.Lock()
	defer j.claiming.Unlock()
	if j.keeper != nil && !j.keeper.ended.Load() {
		return j.keeper, nil
	}
	if j.broker.fleet != nil {
		return j.claimInFleet()
	}
	keepers := make([]*journalKeeper, len(j.slots))
	var opening errgroup.Group
	for i, slot := range j.slots {
		opening.Go(func() (err error) {
			if keepers[i], err = openJournalSlot(j, slot); errors.Is(err, ErrClaimed) {
				return nil
			}
			return err
		})
	}
	err := opening.Wait()
	j.keeper = nil
	for _, k := range keepers {
		switch {
		case k == nil:
		case err == nil && j.keeper == nil:
			j.keeper = k
			j.running.Go(k.run)
		default:
			j.running.Go(k.finish)
		}
	}
	return j.claimed(err)
}

func (j *journal) claimed(err error) (*journalKeeper, error) {
	switch {
	case err != nil:
		return nil, errorOf(ErrUnavailable, "the journal on backend %s: %w", j.slots[0].backend.name, err)
	case j.keeper == nil:
		return nil, errorOf(ErrUnavailable, "%d other gateways hold all the journals on backend %s: %w", len(j.slots), j.slots[0].backend.name, ErrClaimed)
	}
	return j.keeper, nil
}

// commit applies a plan. If it fails with committed set, the journal will finish
// the sends, and the settled messages must not be delivered again.
func (j *journal) commit(p *plan, settled []settlement) (committed bool, err error) {
	k, err := j.claim()
	if err != nil {
		return false, err
	}
	id := fmt.Sprintf("%s-%d", j.run, j.counter.Add(1))
	entry := encodeJournalEntry(p, settled)
	j.setUnfinished(id, true)
	if err = j.write(k.slot, id, entry); err == nil {
		// The entry goes once the plan is applied, so its acknowledgements must last.
		for i := range p.parts {
			batch := &p.parts[i].batch
			batch.SyncAcks = batch.SyncAcks || len(batch.Acks) > 0
		}
		if err = p.apply(); err != nil {
			j.running.Go(func() { j.replayUntilDone(k, id, entry, nil) })
			return true, errorOf(ErrUnavailable, "the transaction is committed, and will be completed when the backend allows: %s", err.Error())
		}
	}
	j.setUnfinished(id, false)
	k.wake.send()
	return err == nil, err
}

func (j *journal) write(slot *target, id string, entry []byte) error {
	var p plan
	pieces := slices.Collect(slices.Chunk(entry, journalPiece))
	for i, piece := range pieces {
		draft := Draft{ID: []byte(id), Persistent: true, BodyKind: BytesBody, Body: piece, Properties: []Property{
			{[]byte(propertyPiece), selector.IntValue(int32(i))},
			{[]byte(propertyOf), selector.IntValue(int32(len(pieces)))},
		}}
		p.send(draft.Message(), slot, false)
	}
	return p.apply()
}

// replayUntilDone goes on with r or, if that is nil, replays the whole entry.
func (j *journal) replayUntilDone(k *journalKeeper, id string, entry []byte, r *replay) {
	var failures complaints
	for wait := retryPause; pause(j.stop, wait); wait = min(2*wait, maxReplayPause) {
		var err error
		if r == nil {
			r, err = j.broker.prepareReplay(id, entry)
		}
		if err == nil {
			err = r.try()
		}
		if err == nil {
			j.setUnfinished(id, false)
			k.wake.send()
			return
		}
		failures.complain(j.broker.log, "cannot complete a committed transaction; trying again", err)
	}
}

func (j *journal) setUnfinished(id string, unfinished bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if unfinished {
		j.unfinished[id] = true
	} else {
		delete(j.unfinished, id)
	}
}

func (j *journal) isUnfinished(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.unfinished[id]
}

func (j *journal) close() {
	close(j.stop)
	j.running.Wait()
}
