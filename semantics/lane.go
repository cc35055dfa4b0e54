package semantics

import (
	"slices"

	"jmsgate/semantics/selector"
)

// filter is a compiled selector. Nil takes every message.
type filter = selector.Selector

const (
	// readAhead is how many messages a lane keeps beyond its priority window, so
	// that consumers do not wait for the store.
	readAhead = 2048
	// shortLane is all that a lane keeps when memory is short.
	shortLane = 16

	// A lane outlives its consumers for a while. A program that subscribes for each
	// message then does not scan the same misses, or sort the same window, again.
	idleLaneMillis = 30_000
	maxIdleLanes   = 8
)

// lane is the view of a queue through one selector. Each lane has its own place in
// the store, so a message that no lane wants costs no memory and keeps its place.
type lane struct {
	filter    *filter
	consumers int
	idleSince int64
	// private says that the lane is one consumer's, and ends with it.
	private bool
	// browse is nil unless that consumer is a browser.
	browse *browse

	// next is the first position that the lane has not seen.
	next Position
	// unread says that the store may have more; behind, that it had a backlog.
	unread, behind bool
	// endWanted, unless 0, is the first read that may find the store's end for a drain.
	endWanted int
	// scanning is set while the lane is shown messages; lastRead is when one was last read for it.
	scanning bool
	lastRead int
	// misses counts the messages passed over since the lane was last empty.
	misses int
	// doomedGeneration is that of the queue's doomed messages when the lane began.
	doomedGeneration uint64

	// window has the first waiting messages, by priority; ahead has the rest, in order.
	window heap[*entry]
	ahead  []*entry
}

func (l *lane) size() int { return len(l.window) + len(l.ahead) }

func (l *lane) addToWindow(e *entry) { l.window.push(e.rank(), e) }

func (l *lane) pop() *entry {
	e := l.window.pop()
	if l.size() == 0 {
		l.misses = 0
	}
	return e
}

// enqueue adds an entry that follows all those in the lane.
func (q *queue) enqueue(l *lane, e *entry) {
	e.holders++
	if len(l.ahead) == 0 && len(l.window) < q.policy.get().PriorityWindow {
		l.addToWindow(e)
	} else {
		l.ahead = append(l.ahead, e)
	}
}

// offer puts an entry back in its place, in each lane that has passed that place.
func (q *queue) offer(e *entry) {
	q.take(e)
	e.state = ready
	if q.buffer != nil {
		q.buffer.waiting += e.message.footprint()
		q.buffer.count++
	}
	if g := e.group; g != nil && g.live > 0 {
		// It goes before the rest of its group, which a lane that is behind could take first.
		g.out--
		q.reserve(g, e)
		return
	}
	for _, l := range q.lanesWanting(e.message, q.lanes) {
		if e.handle.Position < l.next && l.browse == nil {
			e.holders++
			l.addToWindow(e)
		}
	}
	q.leaveGroup(e)
	q.evictIfUnwanted(e)
}

// filling reports whether a lane's window must fill before it gives a message. On a
// backlog it must, or a high priority would not overtake.
func (q *queue) filling(l *lane) bool {
	q.topUp(l)
	return l.behind && len(l.window) > 0 && len(l.window)+l.misses < q.policy.get().PriorityWindow && q.hasRoom(l)
}

func (q *queue) topUp(l *lane) {
	for len(l.ahead) > 0 && len(l.window) < q.policy.get().PriorityWindow {
		e := l.ahead[0]
		l.ahead[0], l.ahead = nil, l.ahead[1:]
		if l.wants(e) {
			l.addToWindow(e)
		} else {
			e.holders--
		}
	}
}

// wants reports whether the lane has a use for an entry in its present state.
func (l *lane) wants(e *entry) bool { return e.state == ready || l.browse != nil && e.state < taken }

// hasRoom reports whether the lane may take more from the store.
func (q *queue) hasRoom(l *lane) bool {
	size, aside := l.size(), 0
	switch {
	case l.browse == nil:
		if aside = q.groups.reserved; aside >= maxReserved || q.resting.count >= maxResting {
			return false
		}
	case l.browse.finished:
		return false
	}
	return size < q.policy.get().PriorityWindow+readAhead && (size+aside < shortLane || !q.broker.memory.cacheIsShort(q.held))
}

func (q *queue) laneFor(wanted *filter) *lane {
	for _, l := range q.lanes {
		if !l.private && l.filter.String() == wanted.String() {
			return l
		}
	}
	return q.addLane(wanted, false)
}

func (q *queue) addLane(wanted *filter, private bool) *lane {
	var l *lane
	if q.buffer != nil {
		l = q.newBufferedLane(wanted)
	} else {
		l = q.newLane(wanted)
	}
	l.private, q.lanes = private, append(q.lanes, l)
	q.laneIndex.Add(wanted, l)
	return l
}

func (q *queue) enterLane(c *Consumer, l *lane) {
	c.lane = l
	if l.consumers++; l.consumers == 1 && q.buffer == nil {
		// Its window may lack messages that are confirmed, and of which no one has heard yet.
		l.unread, l.behind = true, true
	}
}

func (q *queue) leaveLane(l *lane) {
	switch l.consumers--; {
	case l.consumers > 0 || q.ended != nil:
	case q.buffer == nil && !l.private:
		l.idleSince = nowMillis()
		q.dropIdleLanes(l.idleSince)
	case q.buffer == nil || l != q.lanes[0]:
		q.dropLane(l)
	}
}

func (q *queue) newLane(wanted *filter) *lane {
	return &lane{filter: wanted, unread: true, behind: true, doomedGeneration: q.stored.doomed.generation.Load()}
}

func (q *queue) dropIdleLanes(now int64) {
	var idle []*lane
	for _, l := range q.lanes {
		if l.consumers == 0 {
			idle = append(idle, l)
		}
	}
	slices.SortStableFunc(idle, func(a, b *lane) int { return int(b.idleSince - a.idleSince) })
	memory := q.broker.memory
	for newer, l := range idle {
		// Queues that have consumers come first when memory is short.
		crowding := l.size() > shortLane && memory.cached.total.Load() > memory.bodyShare/2
		if dropAt := l.idleSince + idleLaneMillis; dropAt > now && newer < maxIdleLanes && !crowding {
			q.wakeAt(dropAt)
		} else {
			q.dropLane(l)
		}
	}
}

func (q *queue) dropLane(l *lane) {
	q.lanes = slices.DeleteFunc(q.lanes, func(other *lane) bool { return other == l })
	q.laneIndex.Remove(l.filter, l)
	q.unholdAll(l)
}

func (q *queue) unholdAll(l *lane) {
	for _, slot := range l.window {
		q.unhold(slot.value)
	}
	for _, e := range l.ahead {
		q.unhold(e)
	}
	l.window, l.ahead = nil, nil
}
