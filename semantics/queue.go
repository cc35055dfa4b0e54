package semantics

import (
	"errors"
	"slices"
	"sync"
	"time"

	"jmsgate/semantics/selector"
)

// queue dispatches one sequence of messages to competing consumers. It serves a
// client's queue, a durable subscription and, with no store behind it, a
// non-durable subscription.
type queue struct {
	broker *Broker
	// name is the queue or, for a subscription, the topic.
	name         Destination
	subscription string
	policy       Policy
	// A queue has either a claim on a store or, for a non-durable subscription, a buffer.
	stored  *storedQueue
	source  Source
	buffer  *buffer
	closing sync.Once

	mu        sync.Mutex
	consumers []*Consumer
	turn      int
	active    []*Consumer
	lanes     []*lane
	laneIndex selector.Index[*lane]
	scan      scan
	// entries has each stored message that is in memory. A Read may return any of
	// them again, and this is what is true of them.
	entries map[Position]*entry
	held    int64
	resting restingEntries
	expiry  expiry
	feeder  feeder
	changes *changes
	// inTransactions counts the deliveries whose outcome waits for a commit.
	inTransactions int
	alarm          *time.Timer
	alarmAt        int64
	releaseAt      int64
	// ended is why the queue serves no more.
	ended error
}

func (q *queue) attach(c *Consumer, wanted *filter) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return q.ended
	}
	c.queue, c.lane = q, q.laneFor(wanted)
	if c.lane.consumers++; c.lane.consumers == 1 && q.buffer == nil {
		// Its window may lack messages that are confirmed, and of which no one has heard yet.
		c.lane.unread, c.lane.behind = true, true
	}
	c.index = len(q.consumers)
	q.consumers = append(q.consumers, c)
	q.feed()
	return nil
}

func (q *queue) detach(c *Consumer) {
	last := len(q.consumers) - 1
	q.consumers[c.index] = q.consumers[last]
	q.consumers[c.index].index = c.index
	q.consumers = slices.Delete(q.consumers, last, last+1)
	if c.lane.consumers--; c.lane.consumers == 0 && q.buffer == nil {
		q.idleLane(c.lane)
		q.noteIdle(c.lane.idleSince)
	}
}

// advance does all that a change of state may have made possible. Every method
// that takes the lock to change something ends with it.
func (q *queue) advance() {
	if q.ended != nil {
		return
	}
	delivered := q.dispatch()
	if q.buffer != nil {
		q.watchBuffer(delivered)
		return
	}
	q.applyChanges()
	q.feed()
}

// dispatch deals waiting messages to the consumers that have credit, in turn.
func (q *queue) dispatch() (delivered bool) {
	active := q.active[:0]
	first := min(q.turn, len(q.consumers))
	for _, part := range [2][]*Consumer{q.consumers[first:], q.consumers[:first]} {
		for _, c := range part {
			if c.lane.size() > 0 && c.hasCredit() {
				active = append(active, c)
			}
		}
	}
	if q.active = active; len(active) == 0 {
		return false
	}
	now := nowMillis()
	for len(active) > 0 {
		still := active[:0]
		for _, c := range active {
			if e := q.takeFrom(c.lane, now); e != nil {
				c.stage(e)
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
	clear(q.active)
	return delivered
}

// wakeAt has ring called at that time, or before.
func (q *queue) wakeAt(at int64) {
	if q.ended != nil || q.alarmAt != 0 && q.alarmAt <= at {
		return
	}
	q.alarmAt = at
	if q.alarm == nil {
		q.alarm = time.AfterFunc(until(at), q.ring)
	} else {
		q.alarm.Reset(until(at))
	}
}

// ring runs what waits for a time. Each part asks again for what is not yet due.
func (q *queue) ring() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return
	}
	q.alarmAt = 0
	now := nowMillis()
	q.wakeResting(now)
	if q.buffer != nil {
		q.checkStall(now)
	} else {
		q.dropIdleLanes(now)
		q.resumeFeeding(now)
		q.releaseIfIdle(now)
	}
	q.advance()
}

// Lost implements Watcher. The next consumer claims the store again.
func (q *queue) Lost(cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.end(errorOf(ErrUnavailable, "the claim on %s was lost: %w", q.name, cause))
	if q.source != nil {
		go q.close(cause)
	}
}

// close ends the queue, and returns once its claim has been given up.
func (q *queue) close(cause error) {
	q.mu.Lock()
	q.end(cause)
	q.mu.Unlock()
	if q.source != nil {
		q.closing.Do(func() {
			q.feeder.running.Wait()
			q.source.Close()
		})
	}
}

func (q *queue) isOpen() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ended == nil
}

// end fails the consumers, and frees what the queue holds in memory.
func (q *queue) end(cause error) {
	if q.ended != nil {
		return
	}
	q.applyChanges()
	q.finishSweep(true)
	q.ended = cause
	if q.alarm != nil {
		q.alarm.Stop()
	}
	for _, c := range q.consumers {
		c.session.outbox.fail(cause, nil)
	}
	q.lanes, q.laneIndex, q.entries, q.resting = nil, selector.Index[*lane]{}, nil, restingEntries{}
	q.hold(-q.held)
	if q.buffer != nil {
		q.buffer.setFull(false)
	}
}

// lost returns the cause if the queue has ended because its backend failed it.
func (q *queue) lost() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if errors.Is(q.ended, ErrUnavailable) {
		return q.ended
	}
	return nil
}
