package semantics

import (
	"errors"
	"time"
)

const (
	// After a member is lost, its slot is looked for so often, until the backend must have freed it.
	orphanPause  = time.Second
	orphanRounds = 15
)

// claimInFleet takes the first slot that is free, and leaves the rest to watchOrphans.
func (j *journal) claimInFleet() (_ *journalKeeper, err error) {
	j.keeper = nil
	for i := 0; i < len(j.slots) && j.keeper == nil && err == nil; i++ {
		if j.keeper, err = openJournalSlot(j, j.slots[i]); err == nil {
			j.running.Go(j.keeper.run)
		} else if errors.Is(err, ErrClaimed) {
			err = nil
		}
	}
	return j.claimed(err)
}

// watchOrphans replays what members that have died left in the journal.
func (j *journal) watchOrphans() {
	b := j.broker
	var complaints complaints
	for rounds := 1; ; rounds = max(rounds-1, 0) {
		wait := reviewPause
		if rounds > 0 {
			wait = orphanPause
		}
		select {
		case <-b.stop:
			return
		case <-j.orphaned:
			rounds = orphanRounds
		case <-time.After(wait):
		}
		if err := j.replayOrphans(); err != nil && !isClosed(b.stop) {
			complaints.complain(b.log, "cannot complete the transactions of a gateway that has gone; trying again", err)
		}
	}
}

func (j *journal) replayOrphans() error {
	for _, slot := range j.slots {
		if j.broker.fleet.stakes.standing(stakeKey(slot)) != standingNone {
			continue
		}
		if stat, err := slot.store.Stat(); err != nil {
			return err
		} else if stat.Depth == 0 {
			continue
		}
		k, err := openJournalSlot(j, slot)
		if err == nil {
			k.finish()
		} else if !errors.Is(err, ErrClaimed) {
			return err
		}
	}
	return nil
}
