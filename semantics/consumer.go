package semantics

import (
	"bytes"
	"sync/atomic"
)

// AckMode says what acknowledges a delivery.
type AckMode uint8

// The modes of acknowledgement.
const (
	// AutoAck acknowledges a message once the front end has sent it.
	AutoAck AckMode = iota
	// CumulativeAck lets each outcome cover the consumer's earlier deliveries too.
	CumulativeAck
	// IndividualAck lets each outcome cover one delivery.
	IndividualAck
)

// DefaultPrefetch is the number of unacknowledged messages that a consumer may
// have unless it asks otherwise.
const DefaultPrefetch = 1000

const (
	// largeBody is a size that is not worth keeping for a redelivery that is unlikely.
	largeBody = 4 << 10
	// maxDeclined bounds the messages that a consumer is remembered to have declined.
	maxDeclined = 100_000
)

// terms are what a consumer asked for. They do not change.
type terms struct {
	session       *Session
	mode          AckMode
	prefetch      int
	prefetchBytes int64
	credited      bool
	exclusive     bool
	priority      int
	// linkWindow is what a guest may have on its way to another gateway, beside what waits there.
	linkWindow int64
	// since is the stamp at which an exclusive consumer came, by which it keeps its turn under a new owner.
	since int64
	// ownIDs begins the ids of the messages that a no-local consumer of a queue skips.
	ownIDs []byte
}

// supply is what a consumer takes from: a queue on this gateway, a proxy for one on another, or a bundle of those.
type supply interface {
	start()
	// refresh returns the credit of what has been answered.
	refresh()
	// setCredit and drain have the number of the Grant.
	setCredit(throughTag, grant uint64)
	drain(grant uint64)
	find(messageID []byte) (tag uint64, found bool)
	answer(tag uint64, outcome Outcome, tx *Transaction) error
	// release ends a closed consumer's chance of a late outcome.
	release()
}

// local is the supply of a consumer that is attached to a queue.
type local struct{ *Consumer }

// Consumer receives from queues or subscriptions, for one session.
type Consumer struct {
	// Label is the front end's own.
	Label any

	terms
	serial uint64
	supply supply
	// The whole of a bundle has neither a queue nor a proxy.
	queue        *queue
	proxy        *proxy
	bundle       *bundle
	subscription *subscription
	temporary    *temporary
	// returned counts the deliveries that could still be answered when it closed.
	returned int
	grants   uint64

	// The queue's lock guards these.
	lane    *lane
	index   int
	started bool
	closed  bool
	// Tags up to granted may be given.
	lastTag, granted uint64
	lastGrant        uint64
	// sentTag is the last delivery that has been written to the client.
	sentTag uint64
	unacked deliveries
	// answered counts the deliveries whose credit returns at the session's next flush.
	answered     int
	unsent       int64
	staged       []Event
	hasLargeBody bool
	// uncounted says that the deliveries which it returned were not counted.
	uncounted bool
	declined  map[Position]bool
	seat      *seat
	// groups are those of its own that have messages waiting, which other consumers have met.
	groups heap[listing]

	// starved is guarded by the bundle's lock.
	starved bool

	// The outbox's lock guards these.
	recalled bool
	// shownTag is the last delivery that the front end has taken.
	shownTag uint64

	// unreadable is set, by the goroutine that empties the outbox, when a body could not be loaded.
	unreadable atomic.Bool
}

// Serial tells the consumer from the others of its session.
func (c *Consumer) Serial() uint64 { return c.serial }

// Find returns the tag of the unacknowledged delivery of a message.
func (c *Consumer) Find(messageID []byte) (tag uint64, found bool) { return c.supply.find(messageID) }

func (c local) find(messageID []byte) (tag uint64, found bool) {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	return c.unacked.find(messageID)
}

func (c local) start() {
	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.started = true; c.lane.browse != nil && !c.credited {
		q.startDrain(c.Consumer)
	}
	q.advance()
}

// needsReader reports whether c's buffer drains only while its session goes on reading.
func (c *Consumer) needsReader() bool {
	return c.queue != nil && c.queue.buffer != nil && (c.mode != AutoAck || c.credited)
}

// skips reports whether a message that c's selector takes is still not for c.
func (c *Consumer) skips(e *entry) bool {
	return c.lane.private && (c.declined[e.handle.Position] || c.ownIDs != nil && bytes.HasPrefix(e.message.ID(), c.ownIDs))
}

func (c *Consumer) wants(e *entry) bool { return !c.skips(e) && c.lane.filter.Matches(e.message) }

// decline keeps a message from coming to c again.
func (c *Consumer) decline(e *entry) {
	q := c.queue
	if c.closed {
		return
	}
	if shared := c.lane; !shared.private {
		q.enterLane(c, q.addLane(shared.filter, true))
		q.leaveLane(shared)
	}
	if c.declined == nil || len(c.declined) >= maxDeclined {
		c.declined = map[Position]bool{}
	}
	c.declined[e.handle.Position] = true
}

func (c *Consumer) stage(e *entry, tag uint64) {
	e.attempts.Deliveries++
	c.hasLargeBody = c.hasLargeBody || len(e.message.body) > largeBody
	c.unacked.add(delivery{tag: tag, entry: e, size: e.message.size(), count: e.attempts.Deliveries})
	c.announce(e, tag, e.attempts.Deliveries)
}

func (c *Consumer) announce(e *entry, tag uint64, count uint32) {
	known := c
	if c.bundle != nil {
		known = c.bundle.whole
	}
	c.lastTag = tag
	c.unsent += e.message.size()
	c.staged = append(c.staged, Event{Consumer: known, Tag: tag, Count: count, part: c, message: e.message, entry: e})
}

func (c *Consumer) handOver() {
	if len(c.staged) > 0 {
		c.session.outbox.push(c.staged)
		c.staged = emptied(c.staged)
	}
}

// sent takes a run of the consumer's deliveries that the front end has written.
func (c *Consumer) sent(events []Event) {
	if c.proxy != nil {
		c.proxy.sent(events)
		return
	}
	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.closed || q.ended != nil {
		return
	}
	for i := range events {
		c.unsent -= events[i].message.size()
	}
	c.sentTag = events[len(events)-1].Tag
	if c.mode == AutoAck {
		for d := range c.unacked.takeThrough(c.sentTag) {
			q.remove(d.entry)
		}
	} else if c.hasLargeBody {
		for i := range events {
			if e := events[i].entry; e.state == taken {
				q.shedBody(e, largeBody)
			}
		}
	}
	q.advance()
}
