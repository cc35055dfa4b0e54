package embedded

import (
	"errors"
	"io/fs"
	"slices"
	"time"
)

const (
	// tidyDelay is how long a segment is left alone: a spare may be wanted again,
	// and the last bodies of a sparse one are mostly about to be acknowledged.
	tidyDelay = time.Second
	// A round of tidying is short, and batches are served between rounds.
	segmentsPerRound = 8
	tidyPause        = 5 * time.Millisecond
)

func (s *segment) isStale() bool { return time.Since(s.changed) >= tidyDelay }

func (s *segments) isUntidy() bool {
	return len(s.spare) > 0 || len(s.sparse) > 0 || s.current != nil && s.current.live == 0
}

// tidy gives back the space of segments that are empty, or nearly so.
func (w *writer) tidy() {
	w.tidyAlarm.stop()
	if w.failure != nil {
		return
	}
	s := w.segments
	if s.current != nil && s.current.live == 0 && s.current.isStale() {
		s.seal()
	}
	stale := 0
	for stale < min(len(s.spare), segmentsPerRound) && s.spare[stale].isStale() {
		stale++
	}
	if s.removeSpares(stale)+w.vacateSparse() >= segmentsPerRound {
		w.tidyAlarm.start(tidyPause)
	}
	w.commit(false)
}

// removeSpares tries the oldest few. One that stays, as on Windows while a reader
// has it open, is tried again later.
func (s *segments) removeSpares(count int) (removed int) {
	db := s.edit.db
	oldest := slices.Clone(s.spare[:count])
	s.spare = s.spare[count:]
	for _, spare := range oldest {
		err := db.fs.Remove(db.segmentPath(spare.number))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			removed++
			continue
		}
		s.spare = append(s.spare, spare)
		if db.repeats.allow() {
			db.log.Warn("cannot remove a file that the embedded store no longer needs", "cause", err.Error())
		}
	}
	return removed
}

// vacateSparse moves the last bodies of some segments to the current one, or a slow
// queue beside a busy one would keep a segment for each of its messages. Until the
// commit is durable, a crash leaves them where they were.
func (w *writer) vacateSparse() (vacated int) {
	var chosen []*segment
	w.db.space.forget()
	for sparse := range w.segments.sparse {
		if !sparse.isStale() {
			continue
		}
		if len(chosen) == segmentsPerRound || w.db.space.take(sparse.live, true) != nil {
			break
		}
		chosen = append(chosen, sparse)
	}
	for _, sparse := range chosen {
		w.edit.check(w.db.scan(kindTenant.of(sparse.number), func(key, _ []byte) error {
			_, id, err := parseKey(key)
			if err == nil {
				w.bodies.move(id)
			}
			return err
		}))
		delete(w.segments.sparse, sparse) // also if a body could not be read
		w.syncOwed = true
	}
	w.segments.sync()
	return len(chosen)
}
