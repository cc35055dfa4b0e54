package semantics

import (
	"bytes"
	"strings"
	"sync/atomic"
	"time"
)

// journalKeeper reads one slot of a journal. It replays the entries of earlier
// processes, and removes each entry once it is finished.
type journalKeeper struct {
	journal *journal
	slot    *target
	wake    signal
	reading *reading
	stake   *stake
	ended   atomic.Bool
	held    map[string]*heldEntry
}

type heldEntry struct {
	handles []Handle
	// pieces are gathered, by their number, only of an entry that may need a replay.
	pieces map[uint64][]byte
	// incomplete marks an earlier process's entry of which pieces are missing.
	incomplete bool
}

func openJournalSlot(j *journal, slot *target) (k *journalKeeper, err error) {
	k = &journalKeeper{journal: j, slot: slot, wake: newSignal(), held: map[string]*heldEntry{}}
	if k.stake, err = j.broker.fleet.reserve(slot); err != nil {
		return nil, ErrClaimed
	}
	if k.reading, err = startReading(slot, k.wake); err != nil {
		k.stake.release()
		return nil, err
	}
	k.stake.claimed("", k.reading.Lost)
	if err := k.tidy(false); err != nil {
		k.close()
		return nil, err
	}
	return k, nil
}

func (k *journalKeeper) close() {
	k.stake.release()
	k.reading.source.Close()
}

func (k *journalKeeper) run() {
	defer k.ended.Store(true)
	var retry <-chan time.Time
	for wake := k.wake; ; {
		select {
		case <-k.journal.stop:
			k.finish()
			return
		case <-k.reading.lost:
			k.ended.Store(true)
			k.close()
			return
		case <-wake:
		case <-retry:
		}
		wake, retry = k.wake, nil
		if err := k.tidy(false); err != nil {
			k.journal.broker.log.Error("cannot tidy the journal; trying again", "backend", k.slot.backend.name, "cause", err)
			clear(k.held)
			k.reading.rewind()
			wake, retry = nil, time.After(retryPause)
		}
	}
}

// finish gives up the slot. An entry that is left in it would be replayed.
func (k *journalKeeper) finish() {
	if err := k.tidy(true); err != nil {
		k.journal.broker.log.Error("cannot tidy the journal", "backend", k.slot.backend.name, "cause", err)
	}
	k.close()
}

// tidy reads on to the end of the slot.
func (k *journalKeeper) tidy(last bool) error {
	for {
		entries, err := k.reading.read()
		for i := 0; err == nil && i < len(entries); i++ {
			err = k.take(&entries[i])
		}
		if err == nil {
			err = k.removeFinished(last && len(entries) == 0)
		}
		if err != nil || len(entries) == 0 {
			return err
		}
	}
}

func (k *journalKeeper) take(piece *Entry) error {
	j, id := k.journal, string(piece.Message.ID())
	own := strings.HasPrefix(id, j.run)
	held := k.held[id]
	if held == nil {
		held = &heldEntry{incomplete: !own}
		k.held[id] = held
	}
	held.handles = append(held.handles, piece.Handle)
	if own {
		// All that earlier processes wrote comes before this. What is not whole by now was
		// never committed, or was finished and has been removed in part.
		for _, earlier := range k.held {
			earlier.incomplete, earlier.pieces = false, nil
		}
	}
	if !held.incomplete {
		return nil
	}
	m, err := whole(piece.Message, k.reading.source, piece.Handle)
	if err != nil {
		return err
	}
	if held.pieces == nil {
		held.pieces = map[uint64][]byte{}
	}
	held.pieces[m.property(propertyPiece).Bits] = m.body
	if uint64(len(held.pieces)) < m.property(propertyOf).Bits {
		return nil
	}
	return k.replay(id, held)
}

func (k *journalKeeper) replay(id string, held *heldEntry) error {
	j := k.journal
	ordered := make([][]byte, len(held.pieces))
	for i := range ordered {
		ordered[i] = held.pieces[uint64(i)]
	}
	entry := bytes.Join(ordered, nil)
	held.incomplete, held.pieces = false, nil
	if j.isUnfinished(id) {
		return nil
	}
	r, err := j.broker.prepareReplay(id, entry)
	if err != nil {
		return err
	}
	if err := r.try(); err != nil {
		// A queue that refuses its messages must not keep the gateway from starting.
		j.setUnfinished(id, true)
		j.running.Go(func() { j.replayUntilDone(k, id, entry, r) })
	}
	return nil
}

func (k *journalKeeper) removeFinished(durably bool) error {
	batch := Batch{SyncAcks: durably}
	for id, held := range k.held {
		if !held.incomplete && !k.journal.isUnfinished(id) {
			for _, handle := range held.handles {
				batch.Acks = append(batch.Acks, Ack{k.reading.source, handle})
			}
			delete(k.held, id)
		}
	}
	if len(batch.Acks) == 0 && !durably {
		return nil
	}
	return k.slot.backend.applyNow(&batch)
}
