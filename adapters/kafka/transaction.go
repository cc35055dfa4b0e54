package kafka

import (
	"maps"
	"math"
	"slices"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
)

// transaction is what one commit stores.
type transaction struct {
	jobs []*job
	// saved, spent and floors come from the ledger, and go back to it on failure.
	saved  table.Changes
	spent  []string
	floors map[fetch.Partition]int64
	// rows are saved, and over them those of the jobs.
	rows table.Changes
}

func (t *transaction) empty() bool {
	return len(t.rows)+len(t.spent) == 0 && !slices.ContainsFunc(t.jobs, (*job).writes)
}

// sends gives records that no producer has had.
func (t *transaction) sends() (all []send) {
	for _, j := range t.jobs {
		if j.tried {
			j.encodeAgain()
		}
		j.tried, all = true, append(all, j.sends...)
	}
	return slices.DeleteFunc(all, func(s send) bool { return s.to.deleted.Load() })
}

// pending reports whether a job is ready and in a hurry, and whether anything else needs saving.
func (l *ledger) pending() (urgent, lazy bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ready := l.ready()
	// One that is not ready may be waiting behind a suspect.
	urgent = ready > 0 && slices.ContainsFunc(l.queue, func(j *job) bool { return !j.unhurried })
	return urgent, ready+len(l.dirty)+len(l.unsaved)+len(l.spent) > 0
}

// ready counts the jobs at the front of the queue that can share a transaction now.
func (l *ledger) ready() int {
	if len(l.queue) == 0 {
		return 0
	}
	unsettled := uint64(math.MaxUint64)
	for j := range l.sending {
		if j.changesProgress() || l.closed {
			unsettled = min(unsettled, j.turn)
		}
	}
	for i, j := range l.queue {
		switch {
		case j.syncAcks && j.turn > unsettled:
			return i
		case j.suspect:
			return max(i, 1)
		}
	}
	return len(l.queue)
}

func (l *ledger) begin() *transaction {
	l.mu.Lock()
	defer l.mu.Unlock()
	count := l.ready()
	t := &transaction{jobs: l.admit(l.queue[:count])}
	l.queue = slices.Delete(l.queue, 0, count)
	acks := map[*part][]int64{}
	for _, j := range t.jobs {
		for i := 0; i < len(j.acks) && !j.applied; i++ {
			if p, offset := j.acks[i].Source.(*claim).locate(j.acks[i].Handle); p != nil {
				acks[p], l.dirty[p] = append(acks[p], offset), struct{}{}
			}
		}
	}
	l.saveDirty()
	t.saved, t.spent, t.floors, t.rows = l.unsaved, l.spent, l.floors, maps.Clone(l.unsaved)
	l.unsaved, l.spent, l.floors = table.Changes{}, nil, map[fetch.Partition]int64{}
	for p, offsets := range acks {
		p.progress.PutAcks(p.into(t.rows), offsets)
	}
	for _, j := range t.jobs {
		l.addRows(t.rows, j)
	}
	return t
}

// admit fails the jobs whose claim has ended since they were submitted.
func (l *ledger) admit(jobs []*job) (admitted []*job) {
	for _, j := range jobs {
		if err := j.lostClaim((*claim).isEnded); err != nil {
			l.finish(j, refused(err))
			continue
		}
		j.committing, admitted = true, append(admitted, j)
	}
	return admitted
}

func (l *ledger) saveDirty() {
	for p := range l.dirty {
		p.dirty = false
		l.spent = append(l.spent, p.progress.Save(p.into(l.unsaved))...)
		if p.claim.store.spec.trimmed {
			l.floors[p.log.Partition] = p.progress.Floor()
		}
	}
	clear(l.dirty)
}

func (l *ledger) addRows(rows table.Changes, j *job) {
	maps.Copy(rows, j.rows)
	for i := 0; i < len(j.marks) && !j.applied; i++ {
		m := j.marks[i]
		if p, offset := m.Source.(*claim).locate(m.Handle); p != nil && p.progress.Takes(offset, j.turn) {
			progress.PutMark(p.into(rows), offset, m.Attempts)
		}
	}
	if c := j.releases; c != nil && c.phase != ended {
		rows[c.row] = nil
	}
}

func (l *ledger) committed(t *transaction) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trouble = nil
	for _, j := range t.jobs {
		if !j.applied {
			l.apply(j)
		}
		if j.releases != nil {
			l.end(j.releases)
		}
		l.finish(j, nil)
	}
}

// aborted takes back a transaction that certainly had no effect.
func (l *ledger) aborted(t *transaction, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(t.saved, l.unsaved)
	maps.Copy(t.floors, l.floors)
	l.unsaved, l.floors, l.spent = t.saved, t.floors, append(t.spent, l.spent...)
	var again []*job
	for _, j := range t.jobs {
		j.committing = false
		if rejected := isRefusal(cause) && j.writes(); rejected && j.suspect {
			l.finish(j, refused(cause))
		} else if j.done != nil || j.releases != nil {
			j.suspect, again = j.suspect || rejected, append(again, j)
		}
	}
	l.queue = append(again, l.queue...)
}

// undecided fails the jobs of a transaction whose outcome cannot be learnt.
func (l *ledger) undecided(t *transaction, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, j := range t.jobs {
		l.finish(j, cause)
	}
}

func (l *ledger) noteTrouble(err error) (first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, l.trouble = l.trouble == nil, err
	return first
}
