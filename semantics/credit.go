package semantics

import "slices"

// maxUnsent bounds what waits in the outbox for one consumer. A client that
// does not read gets no more than that, and the rest goes to others.
const maxUnsent = 384 << 10

func (c *Consumer) hasCredit() bool {
	switch q := c.queue; {
	case !c.started || c.unsent >= maxUnsent+c.linkWindow || c.lastTag >= c.granted:
		return false
	case c.mode == AutoAck:
		return true
	case q.buffer != nil && q.broker.memory.bufferedIsShort(c.unacked.bytes):
		// With no store behind them, unacknowledged messages stay whole in memory.
		return false
	case c.unacked.count >= DefaultPrefetch && q.broker.memory.cached.total.Load() > 2*q.broker.memory.headShare:
		// A very large prefetch holds only as far as memory does.
		return false
	case c.prefetchBytes > 0 && c.unacked.bytes >= c.prefetchBytes:
		return false
	default:
		return c.unacked.count+c.answered < c.prefetch
	}
}

// Grant lets a Credited consumer have deliveries up to and including a tag. Tags count
// from 1. With drain, it gets what is there once the session's earlier calls have had
// their effect, and then an Exhausted event, with which its credit ends.
func (s *Session) Grant(c *Consumer, throughTag uint64, drain bool) {
	if s.consumers[c.serial] != c {
		return
	}
	c.grants++
	c.supply.setCredit(throughTag, c.grants)
	s.touch(c)
	if drain {
		w := s.currentWork()
		w.draining = append(w.draining, drainRequest{c, c.grants})
	}
}

// drainRequest lapses if another Grant follows it.
type drainRequest struct {
	consumer *Consumer
	grant    uint64
}

func (c local) setCredit(throughTag, grant uint64) {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	c.granted, c.lastGrant = throughTag, grant
	c.queue.stopDrain(c.Consumer)
}

func (c local) drain(grant uint64) {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	if c.lastGrant == grant {
		c.queue.startDrain(c.Consumer)
	}
}

func (q *queue) startDrain(c *Consumer) {
	if c.closed || q.ended != nil {
		return
	}
	q.stopDrain(c)
	q.draining = append(q.draining, c)
	if q.buffer == nil && c.lane.browse == nil {
		// The store may have what no one has been told of yet.
		c.lane.endWanted, q.feeder.catchUp = q.feeder.reads+1, q.tenure != nil
	}
	q.advance()
}

func (q *queue) stopDrain(c *Consumer) {
	q.draining = slices.DeleteFunc(q.draining, func(other *Consumer) bool { return other == c })
}

func (q *queue) finishDrains() {
	q.draining = slices.DeleteFunc(q.draining, func(c *Consumer) bool {
		if c.bundle != nil {
			return c.bundle.partDrained(c, q.exhausted(c))
		}
		if c.lastTag < c.granted && !q.exhausted(c) {
			return false
		}
		c.session.outbox.push([]Event{{Consumer: c, Tag: c.granted, Exhausted: true, part: c}})
		c.granted = c.lastTag
		return true
	})
}

// exhausted reports whether c has had all that the queue can give it now.
func (q *queue) exhausted(c *Consumer) bool {
	switch l := c.lane; {
	case q.standsBy(c):
		return true
	case q.hasWaiting(c):
		return false
	case l.browse != nil:
		return l.browse.finished
	default:
		return l.endWanted == 0 || !q.hasRoom(l)
	}
}

func (c local) refresh() {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	c.answered = 0
	c.queue.advance()
}
