package semantics

import (
	"cmp"
	"math"
	"slices"
)

// dispatch deals waiting messages to the consumers that have credit.
func (q *queue) dispatch() (delivered bool) {
	for again := true; again; again = q.groups.moved {
		q.groups.moved = false
		active := q.gatherActive()
		if len(active) == 0 {
			break
		}
		for now := nowMillis(); len(active) > 0; {
			tier := 1
			for tier < len(active) && active[tier].priority == active[0].priority {
				tier++
			}
			delivered = q.deal(active[:tier], now) || delivered
			active = active[tier:]
		}
		clear(q.active)
	}
	if len(q.draining) > 0 {
		q.finishDrains()
	}
	return delivered
}

// gatherActive lists who may get a message: by priority, and then in turn.
func (q *queue) gatherActive() []*Consumer {
	q.active = q.active[:0]
	first := min(q.turn, len(q.consumers))
	sole, needed := q.soleSupply()
	for _, part := range [2][]*Consumer{q.consumers[first:], q.consumers[:first]} {
		for i := 0; i < len(part) && needed > 0; i++ {
			if c := part[i]; q.hasWaiting(c) && c.hasCredit() && !q.standsBy(c) {
				q.active = append(q.active, c)
				if c.lane == sole && c.bundle == nil {
					needed--
				}
			}
		}
	}
	if q.ranked > 0 {
		floor := q.priorityFloor()
		q.active = slices.DeleteFunc(q.active, func(c *Consumer) bool { return c.priority < floor })
		slices.SortStableFunc(q.active, func(a, b *Consumer) int { return cmp.Compare(b.priority, a.priority) })
	}
	return q.active
}

// soleSupply finds the one lane that has messages, and how many consumers would empty it in a
// round, so that a lone message does not visit thousands. Where that is not so simple, it asks for all.
func (q *queue) soleSupply() (sole *lane, needed int) {
	if q.ranked+len(q.groups.byKey)+len(q.draining) > 0 {
		return nil, math.MaxInt
	}
	for _, l := range q.lanes {
		if l.consumers == 0 || l.size() == 0 {
			continue
		}
		if sole != nil || l.browse != nil {
			return nil, math.MaxInt
		}
		sole, needed = l, l.size()
	}
	return sole, needed
}

func (q *queue) hasWaiting(c *Consumer) bool {
	return c.lane.size()+len(c.groups) > 0 || len(q.groups.free) > 0 && c.lane.browse == nil
}

// priorityFloor keeps lower consumers waiting while a higher one's lane has yet to read what theirs have.
func (q *queue) priorityFloor() int {
	floor, furthest := math.MinInt, Position(0)
	for _, l := range q.lanes {
		if l.browse == nil && l.consumers > 0 {
			furthest = max(furthest, l.next)
		}
	}
	for _, c := range q.consumers {
		l := c.lane
		if l.browse == nil && c.hasCredit() && !q.standsBy(c) && (q.filling(l) || l.unread && l.next < furthest && q.hasRoom(l)) {
			floor = max(floor, c.priority)
		}
	}
	return floor
}

// deal serves some consumers in turn, until none can take more.
func (q *queue) deal(active []*Consumer, now int64) (delivered bool) {
	for len(active) > 0 {
		still := active[:0]
		for _, c := range active {
			if q.serve(c, now) {
				q.turn, delivered = c.index+1, true
				if c.hasCredit() {
					still = append(still, c)
					continue
				}
			}
			c.handOver()
		}
		active = still
	}
	return delivered
}

func (q *queue) serve(c *Consumer, now int64) bool {
	switch {
	case c.bundle != nil:
		return c.bundle.serve(c, q, now)
	case c.lane.browse != nil:
		return q.showNext(c, now)
	}
	e := q.takeFor(c, now)
	if e != nil {
		c.stage(e, c.lastTag+1)
	}
	return e != nil
}

// takeFor takes the message that c gets next, or returns nil if there is none for it now.
func (q *queue) takeFor(c *Consumer, now int64) *entry {
	for {
		switch e := q.nextWaiting(c, now); {
		case e == nil:
			return nil
		case e.message.expired(now):
			q.expire(e)
		case !e.message.grouped() || q.groupAllows(c, e):
			q.take(e)
			if q.unreported[delivered]++; e.attempts.Deliveries > 0 {
				q.unreported[redelivered]++
			}
			return e
		}
	}
}

// nextWaiting picks the first of what c's lane has, and of what groups have for c.
func (q *queue) nextWaiting(c *Consumer, now int64) *entry {
	for l := c.lane; !q.filling(l); {
		line := &c.groups
		if free := &q.groups.free; free.leads(line.first()) {
			line = free
		}
		switch {
		case line.leads(l.window.first()):
			if e := q.nextReserved(c, line, now); e != nil {
				return e
			}
		case len(l.window) == 0:
			return nil
		default:
			e := l.pop()
			if e.holders--; e.state == ready && !c.skips(e) {
				return e
			}
			q.evictIfUnwanted(e)
		}
	}
	return nil
}

// standsBy reports whether an operator, or an exclusive consumer, keeps c from getting messages.
func (q *queue) standsBy(c *Consumer) bool {
	return q.isExcluded(c) || q.isHalted() && c.lane.browse == nil
}

func (q *queue) isExcluded(c *Consumer) bool {
	return q.exclusive != nil && q.exclusive != c && c.lane.browse == nil
}

// electExclusive picks the oldest exclusive consumer of the highest priority.
func (q *queue) electExclusive() {
	q.exclusive = nil
	for _, c := range q.exclusives {
		if q.exclusive == nil || c.priority > q.exclusive.priority {
			q.exclusive = c
		}
	}
	for _, c := range q.consumers {
		if q.isExcluded(c) {
			q.vacate(c)
		}
	}
}
