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
	policy       *livePolicy
	// A queue has either a claim on a store or, for a non-durable subscription, a buffer.
	stored *storedQueue
	source Source
	buffer *buffer
	// sole says that there is never more than one consumer.
	sole    bool
	closing sync.Once
	// serial tells this claim from others, since positions mean something only in one.
	serial int64
	counts *counts

	mu        sync.Mutex
	consumers []*Consumer
	turn      int
	active    []*Consumer
	// exclusive is the one of exclusives, which are in order of age, that gets all messages.
	exclusive  *Consumer
	exclusives []*Consumer
	// ranked counts the consumers that have a priority.
	ranked    int
	draining  []*Consumer
	groups    groups
	lanes     []*lane
	laneIndex selector.Index[*lane]
	scan      scan
	// entries has each stored message that is in memory. A Read may return any of
	// them again, and this is what is true of them.
	entries entryTable
	// held is the memory that they take, and reported what the broker's tally has of it.
	held, reported int64
	resting        restingEntries
	expiry         expiry
	feeder         feeder
	changes        *changes
	// inTransactions counts the deliveries whose outcome waits for a commit.
	inTransactions int
	// visitors are the operators' actions that keep the claim; restoring, those that hold deliveries back.
	visitors, restoring int
	unreported          unreported
	alarm               *time.Timer
	alarmAt             int64
	releaseAt           int64
	// ended is why the queue serves no more.
	ended error
	// tenure is nil outside a fleet.
	tenure *tenure
}

// attach adds a consumer or, if showing is set, a browser.
func (q *queue) attach(c *Consumer, wanted *filter, showing *browse) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return q.ended
	}
	if c.queue, c.supply = q, (local{c}); showing != nil || c.ownIDs != nil {
		q.enterLane(c, q.addLane(wanted, true))
		c.lane.browse = showing
	} else {
		q.enterLane(c, q.laneFor(wanted))
	}
	c.index = len(q.consumers)
	q.consumers = append(q.consumers, c)
	if c.priority != 0 {
		q.ranked++
	}
	if c.exclusive {
		q.exclusives = append(q.exclusives, c)
		q.electExclusive()
	}
	if q.buffer == nil {
		q.feed()
	}
	return nil
}

func (q *queue) detach(c *Consumer) {
	last := len(q.consumers) - 1
	q.consumers[c.index] = q.consumers[last]
	q.consumers[c.index].index = c.index
	q.consumers = slices.Delete(q.consumers, last, last+1)
	if c.priority != 0 {
		q.ranked--
	}
	q.stopDrain(c)
	q.vacate(c)
	if c.exclusive {
		q.exclusives = slices.DeleteFunc(q.exclusives, func(other *Consumer) bool { return other == c })
		q.electExclusive()
	}
	if q.leaveLane(c.lane); len(q.consumers) > 0 {
		return
	}
	if q.forgetGroups(); q.buffer == nil {
		q.noteIdle(nowMillis())
	}
}

// advance does all that a change of state may have made possible. Every method
// that takes the lock to change something ends with it.
func (q *queue) advance() {
	if q.ended != nil {
		q.reportCounts()
		return
	}
	delivered := q.dispatch()
	q.reportCounts()
	if q.buffer != nil {
		q.watchBuffer(delivered)
		return
	}
	q.applyChanges()
	q.feed()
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
			if q.tenure != nil {
				q.tenure.close()
			} else {
				q.source.Close()
			}
		})
	}
}

func (q *queue) locked(do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	do()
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
	if errors.Is(cause, ErrShutdown) {
		q.tenure.countGuestsDeliveries()
	}
	q.applyChanges()
	q.finishSweep(true)
	q.reportCounts()
	q.ended = cause
	if q.tenure != nil && errors.Is(cause, ErrUnavailable) {
		q.tenure.stake.release()
	}
	if q.alarm != nil {
		q.alarm.Stop()
	}
	for _, c := range q.consumers {
		if errors.Is(cause, ErrLimit) && c.canEndAlone() {
			c.session.outbox.push([]Event{{Consumer: c, Ended: cause}})
		} else {
			c.session.outbox.fail(cause, nil)
		}
	}
	q.lanes, q.laneIndex, q.entries, q.resting = nil, selector.Index[*lane]{}, entryTable{}, restingEntries{}
	q.hold(-q.held)
	q.forgetGroups()
	if q.buffer != nil {
		q.buffer.setFull(false)
		q.broker.buffers.Delete(q)
	}
}

// canEndAlone is true of the one consumer of a non-durable subscription, if its protocol can tell it.
func (c *Consumer) canEndAlone() bool {
	return c.credited && c.started && c.bundle == nil && c.queue.buffer != nil && c.subscription != nil && !c.subscription.shared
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
