package semantics

import (
	"cmp"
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
	first, ranked := min(q.turn, len(q.consumers)), false
	for _, part := range [2][]*Consumer{q.consumers[first:], q.consumers[:first]} {
		for _, c := range part {
			if c.lane.size()+len(c.reserved) > 0 && c.hasCredit() && !q.standsBy(c) {
				q.active, ranked = append(q.active, c), ranked || c.priority != 0
			}
		}
	}
	if ranked {
		slices.SortStableFunc(q.active, func(a, b *Consumer) int { return cmp.Compare(b.priority, a.priority) })
	}
	return q.active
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
		return c.bundle.serve(c, now)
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
		switch e := q.nextWaiting(c); {
		case e == nil:
			return nil
		case e.message.expired(now):
			q.expire(e)
		case !e.message.grouped() || q.groupAllows(c, e):
			q.take(e)
			return e
		}
	}
}

// nextWaiting picks the first of what c's lane has, and of what is reserved for c.
func (q *queue) nextWaiting(c *Consumer) *entry {
	for l := c.lane; !q.filling(l); {
		switch {
		case len(c.reserved) > 0 && (len(l.window) == 0 || c.reserved[0].rank.before(l.window[0].rank)):
			if e := c.reserved.pop(); e.state == reserved {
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

// standsBy reports whether an exclusive consumer keeps c from getting messages.
func (q *queue) standsBy(c *Consumer) bool {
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
		if q.standsBy(c) {
			q.vacate(c)
		}
	}
}
