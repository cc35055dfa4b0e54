package semantics

import (
	"slices"
	"sync"
)

const (
	pageBytes       = 256 << 10
	readRetryMillis = 1000
)

// feeder reads the store for the lanes that are behind it. Its goroutine runs
// only while there is something to read.
type feeder struct {
	running sync.WaitGroup
	started bool
	turn    int
	// reading says that a Read is under way; see queue.forget.
	reading  bool
	toForget []*entry
	// pausedUntil is set after a failed Read.
	pausedUntil int64
}

// Arrived implements Watcher. A lane that has kept up takes the messages at once.
func (q *queue) Arrived(fresh []Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return
	}
	now := nowMillis()
	for _, l := range q.lanes {
		l.unread, l.behind = true, l.behind || l.consumers == 0
		if len(fresh) == 0 || l.next < fresh[0].Position || l.consumers == 0 {
			continue
		}
		for i := 0; i < len(fresh) && q.hasRoom(l); i++ {
			q.absorb(l, &fresh[i], false, now)
		}
		l.unread = l.next <= fresh[len(fresh)-1].Position
		l.behind = l.unread
	}
	q.advance()
}

// absorb shows a lane the next message of the store.
func (q *queue) absorb(l *lane, stored *Entry, shared bool, now int64) {
	if stored.Position < l.next {
		return
	}
	l.next = stored.Position + 1
	e, m := q.entries[stored.Position], stored.Message
	if e != nil && e.state >= taken {
		return
	}
	if expired := m.expired(now); expired || q.stored.doomed.take(m) {
		if e == nil {
			e = q.admit(&Entry{Handle: stored.Handle, Message: m.withoutBody()}, false)
		}
		if expired {
			q.expire(e)
		} else {
			q.remove(e)
		}
		return
	}
	q.expectExpiry(m)
	switch {
	case l == q.expiry.sweep:
	case !l.filter.Matches(m):
		l.misses++
	case e == nil && stored.Attempts.RetryAt > now:
		q.rest(q.admit(stored, shared))
	case e == nil:
		q.enqueue(l, q.admit(stored, shared))
	case e.state == ready:
		q.enqueue(l, e)
	}
}

// feed starts the feeder if a lane needs it.
func (q *queue) feed() {
	if !q.feeder.started && q.hungryLane() != nil {
		q.feeder.started = true
		q.feeder.running.Go(q.runFeeder)
	}
}

// hungryLane picks, in turn, a lane that can use more of the store.
func (q *queue) hungryLane() *lane {
	if q.ended != nil || q.feeder.pausedUntil != 0 {
		return nil
	}
	for i := range len(q.lanes) + 1 {
		at := (q.feeder.turn + i) % (len(q.lanes) + 1)
		l := q.expiry.sweep
		if at < len(q.lanes) {
			l = q.lanes[at]
		}
		if l != nil && l.unread && (l == q.expiry.sweep && !q.expiry.backedUp() || l.consumers > 0 && q.hasRoom(l)) {
			q.feeder.turn = at
			return l
		}
	}
	return nil
}

func (q *queue) runFeeder() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for l := q.hungryLane(); l != nil; l = q.hungryLane() {
		q.feeder.turn++
		q.readFor(l)
		q.advance()
	}
	q.feeder.started = false
}

// readFor gives a lane one page. It drops the lock while it reads.
func (q *queue) readFor(l *lane) {
	from := l.next
	l.unread, q.feeder.reading = false, true
	q.mu.Unlock()
	page, err := q.source.Read(from, pageBytes)
	q.mu.Lock()

	now := nowMillis()
	switch {
	case q.ended != nil:
	case err != nil:
		q.broker.log.Error("cannot read a queue; trying again", "destination", q.name.String(), "cause", err)
		l.unread, q.feeder.pausedUntil = true, now+readRetryMillis
		q.wakeAt(q.feeder.pausedUntil)
	case l == q.expiry.sweep || slices.Contains(q.lanes, l):
		q.absorbPage(l, page, now)
	}

	q.feeder.reading = false
	for _, e := range q.feeder.toForget {
		if e.message != nil && (e.state == gone || e.state == ready && e.holders == 0) {
			q.forget(e)
		}
	}
	q.feeder.toForget = emptied(q.feeder.toForget)
}

func (q *queue) absorbPage(l *lane, page Page, now int64) {
	for i := range page.Entries {
		q.absorb(l, &page.Entries[i], true, now)
	}
	if page.Next >= l.next {
		l.next, l.behind = page.Next, page.More
		l.unread = l.unread || page.More
	}
	if page.More {
		return
	}
	q.forgetDoomed(l)
	if l == q.expiry.sweep {
		q.finishSweep(false)
	}
}

func (q *queue) resumeFeeding(now int64) {
	if q.feeder.pausedUntil > now {
		q.wakeAt(q.feeder.pausedUntil)
	} else {
		q.feeder.pausedUntil = 0
	}
}
