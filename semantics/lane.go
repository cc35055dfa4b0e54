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

	// next is the first position that the lane has not seen.
	next Position
	// unread says that the store may have more; behind, that it had a backlog.
	unread, behind bool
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

func (l *lane) addToWindow(e *entry) {
	l.window.push(rank{-int64(e.message.Priority()), int64(e.handle.Position)}, e)
}

// enqueue adds an entry that follows all those in the lane.
func (q *queue) enqueue(l *lane, e *entry) {
	e.holders++
	if len(l.ahead) == 0 && len(l.window) < q.policy.PriorityWindow {
		l.addToWindow(e)
	} else {
		l.ahead = append(l.ahead, e)
	}
}

// offer puts an entry back in its place, in each lane that has passed that place.
func (q *queue) offer(e *entry) {
	e.state = ready
	if q.buffer != nil {
		q.buffer.waiting += e.message.footprint()
	}
	for _, l := range q.lanesWanting(e.message, q.lanes) {
		if e.handle.Position < l.next {
			e.holders++
			l.addToWindow(e)
		}
	}
	q.evictIfUnwanted(e)
}

// takeFrom returns the lane's next message, or nil if it has none to give now.
func (q *queue) takeFrom(l *lane, now int64) *entry {
	for {
		q.topUp(l)
		// On a backlog the window fills first, or a high priority would not overtake.
		filling := l.behind && len(l.window)+l.misses < q.policy.PriorityWindow && q.hasRoom(l)
		if len(l.window) == 0 || filling {
			return nil
		}
		e := l.window.pop()
		if l.size() == 0 {
			l.misses = 0
		}
		if e.holders--; e.state != ready {
			continue
		}
		if q.buffer != nil {
			q.buffer.waiting -= e.message.footprint()
		}
		if e.message.expired(now) {
			q.expire(e)
			continue
		}
		e.state = taken
		return e
	}
}

func (q *queue) topUp(l *lane) {
	for len(l.ahead) > 0 && len(l.window) < q.policy.PriorityWindow {
		e := l.ahead[0]
		l.ahead[0], l.ahead = nil, l.ahead[1:]
		if e.state == ready {
			l.addToWindow(e)
		} else {
			e.holders--
		}
	}
}

// hasRoom reports whether the lane may take more from the store.
func (q *queue) hasRoom(l *lane) bool {
	size := l.size()
	if size >= shortLane && q.broker.memory.cacheIsShort(q.held) {
		return false
	}
	return size < q.policy.PriorityWindow+readAhead && q.resting.count < maxResting
}

func (q *queue) laneFor(wanted *filter) *lane {
	for _, l := range q.lanes {
		if l.filter.String() == wanted.String() {
			return l
		}
	}
	l := q.newLane(wanted)
	q.lanes = append(q.lanes, l)
	q.laneIndex.Add(wanted, l)
	return l
}

func (q *queue) newLane(wanted *filter) *lane {
	return &lane{filter: wanted, unread: true, behind: true, doomedGeneration: q.stored.doomed.generation.Load()}
}

func (q *queue) idleLane(l *lane) {
	l.idleSince = nowMillis()
	q.dropIdleLanes(l.idleSince)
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
		crowding := l.size() > shortLane && memory.cached.Load() > memory.bodyShare/2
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
	for _, slot := range l.window {
		q.unhold(slot.value)
	}
	for _, e := range l.ahead {
		q.unhold(e)
	}
	l.window, l.ahead = nil, nil
}
