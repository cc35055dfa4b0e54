package embedded

import (
	"slices"
	"time"

	"jmsgate/adapters/internal/cursor"
)

const (
	// trimSize is how much a store gathers before a range delete. A chunk that is
	// deleted before its memtable is flushed is never written a second time; but
	// each range delete slows the next read.
	trimSize = 128 * kib
	// sweepDelay is how long smaller amounts wait.
	sweepDelay = time.Second
	// worthReclaiming is the garbage that pays for a flush and a compaction.
	worthReclaiming = 4 * mib
)

// trimmer deletes the chunks whose messages are all acknowledged, and has the
// reclaimer return their space. Its writes need no sync: what a crash undoes, the
// next Open trims again.
type trimmer struct {
	edit      *edit
	reclaimer *reclaimer
	untrimmed map[*store]struct{}
	patchy    map[pageRef]struct{} // may have finished chunks among others
	garbage   garbage
	alarm     alarm
	busy      bool // there was a commit since the last sweep
	hurried   bool // a send was refused since the last sweep
}

func newTrimmer(e *edit) trimmer {
	return trimmer{edit: e, reclaimer: newReclaimer(e.db), untrimmed: map[*store]struct{}{}, patchy: map[pageRef]struct{}{}}
}

func (t *trimmer) trimSoon(s *store) {
	switch floor := s.cursor.Floor(); {
	case floor <= s.trimmed:
	case (floor-s.trimmed)*s.messageSize >= trimSize:
		t.trimBelow(s, floor)
	default:
		t.untrimmed[s] = struct{}{}
	}
}

// trimBelow spares a chunk that reaches past the position, since its key is its last.
func (t *trimmer) trimBelow(s *store, position uint64) {
	delete(t.untrimmed, s)
	if position > s.trimmed {
		t.trim(s, s.trimmed, position)
		s.trimmed = position
	}
}

// trimPages frees whole pages behind a message that holds the floor back.
func (t *trimmer) trimPages(s *store, starts []uint64) {
	slices.Sort(starts)
	for len(starts) > 0 {
		from, to := starts[0], starts[0]
		for len(starts) > 0 && starts[0] == to {
			starts, to = starts[1:], to+cursor.PageSize
		}
		t.trim(s, from, to)
	}
}

func (t *trimmer) trim(s *store, from, to uint64) {
	chunks := kindChunk.between(s.id, from, to)
	t.edit.deleteSpan(chunks)
	if s.transientEnd > from {
		t.edit.deleteSpan(kindTransient.between(s.id, from, to))
	}
	if s.bodyListEnd > from {
		t.edit.deleteSpan(kindBodyList.between(s.id, from, to))
	}
	t.garbage.add(garbage{chunks: chunks, likely: (to - from) * s.messageSize, atMost: (to - from) * largeBody})
}

func (t *trimmer) noteCommit() {
	t.busy = true
	if len(t.untrimmed)+len(t.patchy) > 0 || t.garbage.atMost >= worthReclaiming || t.logsHaveGrown() {
		t.alarm.start(sweepDelay)
	}
}

func (t *trimmer) logsHaveGrown() bool { return t.edit.logged >= t.edit.db.sizes.memtable/4 }

// hurry asks for all the space that can be had, however little.
func (t *trimmer) hurry() {
	t.hurried = true
	t.alarm.start(sweepDelay)
}

func (t *trimmer) stop() {
	t.alarm.stop()
	t.reclaimer.stop()
}

// sweep trims what has waited. Garbage that may or may not be worth reclaiming
// waits for a quiet moment, and so do the logs, which a busy store reuses.
func (w *writer) sweep() {
	t := &w.trimmer
	quiet := !t.busy
	w.thinPages()
	for s := range t.untrimmed {
		t.trimBelow(s, s.cursor.Floor())
	}
	w.commit(false)
	t.alarm.stop()
	if w.failure != nil {
		return
	}
	if quiet && t.logsHaveGrown() {
		t.garbage.logs, t.edit.logged = true, 0
	}
	switch doubtful := t.garbage.atMost >= worthReclaiming; {
	case t.hurried, t.garbage.logs, t.garbage.likely >= worthReclaiming, doubtful && quiet:
		t.reclaimer.add(t.garbage)
		t.garbage = garbage{}
	case doubtful:
		t.alarm.start(sweepDelay)
	}
	if len(t.patchy) > 0 || t.logsHaveGrown() {
		t.alarm.start(sweepDelay)
	}
	t.busy, t.hurried = false, false
}
