package semantics

import (
	"cmp"
	"slices"
	"sync"
)

const pageBytes = 256 << 10

// feeder reads the store for the lanes that are behind it. Its goroutine runs
// only while there is something to read.
type feeder struct {
	running sync.WaitGroup
	started bool
	reads   int
	// arrivals counts the calls of Arrived.
	arrivals uint64
	// reading says that a Read is under way; see queue.forget.
	reading  bool
	toForget []*entry
	// pausedUntil is set after a failed Read.
	pausedUntil int64
	// catchUp says that a drain must find what was sent through other members of a fleet.
	catchUp bool
	// requests are the reads of walks, which take turns with those of lanes.
	requests []func()
}

// feed starts the feeder if a lane needs it.
func (q *queue) feed() {
	if !q.feeder.started && (len(q.feeder.requests) > 0 || q.hungryLane() != nil) {
		q.feeder.started = true
		q.feeder.running.Go(q.runFeeder)
	}
}

// hungryLane picks a lane that can use more of the store. Every other read is for the
// hindmost, which so catches up with the others and shares their reads. The rest go to
// the lane that has waited longest, so that new lanes cannot starve old ones.
func (q *queue) hungryLane() (chosen *lane) {
	if q.ended != nil || q.feeder.pausedUntil != 0 || q.expiry.backedUp() || q.tenure.isGathering() {
		return nil
	}
	chosen = q.expiry.sweep
	hindmost := q.feeder.reads%2 == 0
	for _, l := range q.lanes {
		if !l.unread && l.endWanted == 0 && l.browse == nil || l.consumers == 0 || !q.hasRoom(l) {
			continue
		}
		if chosen == nil || hindmost && l.next < chosen.next || !hindmost && l.lastRead < chosen.lastRead {
			chosen = l
		}
	}
	return chosen
}

func (q *queue) runFeeder() {
	q.mu.Lock()
	defer q.mu.Unlock()
	f := &q.feeder
	for l := q.hungryLane(); l != nil || len(f.requests) > 0; l = q.hungryLane() {
		if l != nil {
			q.readFor(l)
		}
		if len(f.requests) > 0 {
			request := f.requests[0]
			f.requests = slices.Delete(f.requests, 0, 1)
			request()
		}
	}
	f.started = false
}

// readFor reads the page that a lane needs next.
func (q *queue) readFor(l *lane) {
	f := &q.feeder
	f.reads++
	l.lastRead = f.reads
	from, arrivals := l.next, f.arrivals
	err := q.read(from, func(page Page, now int64) { q.absorbPage(l, from, page, f.arrivals != arrivals, now) })
	if err != nil && q.ended == nil {
		q.broker.log.Error("cannot read a queue; trying again", "destination", q.name.String(), "cause", err)
		f.pausedUntil = nowMillis() + retryPause.Milliseconds()
		q.wakeAt(f.pausedUntil)
	}
}

// read is for the feeder alone. It drops the lock while it reads, and has it again for absorb.
func (q *queue) read(from Position, absorb func(page Page, now int64)) error {
	f := &q.feeder
	catchUp := f.catchUp
	f.reading, f.catchUp = true, false
	q.mu.Unlock()
	if lagging, can := q.source.(LaggingSource); catchUp && can {
		lagging.CatchUp()
	}
	page, err := q.source.Read(from, pageBytes)
	q.mu.Lock()
	if err = cmp.Or(q.ended, err); err == nil {
		absorb(page, nowMillis())
	}
	f.reading = false
	for _, e := range f.toForget {
		if e.message != nil && (e.state == gone || e.state == ready && e.holders == 0) {
			q.forget(e)
		}
	}
	f.toForget = emptied(f.toForget)
	q.advance()
	return err
}

func (q *queue) resumeFeeding(now int64) {
	if q.feeder.pausedUntil > now {
		q.wakeAt(q.feeder.pausedUntil)
	} else {
		q.feeder.pausedUntil = 0
	}
}
