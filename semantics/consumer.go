package semantics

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
	// maxUnsent bounds what waits in the outbox for one consumer. A client that
	// does not read gets no more than that, and the rest goes to others.
	maxUnsent = 384 << 10
	// largeBody is a size that is not worth keeping for a redelivery that is unlikely.
	largeBody = 4 << 10
)

// Consumer receives from one queue or subscription, for one session.
type Consumer struct {
	// Label is the front end's own.
	Label any

	session      *Session
	serial       uint64
	mode         AckMode
	prefetch     int
	queue        *queue
	subscription *subscription
	// returned counts the deliveries that could still be answered when it closed.
	returned int

	// The queue's lock guards these.
	lane    *lane
	index   int
	started bool
	closed  bool
	lastTag uint64
	unacked deliveries
	// answered counts the deliveries whose credit returns at the session's next flush.
	answered     int
	unsent       int64
	staged       []Event
	hasLargeBody bool

	// The outbox's lock guards these.
	recalled bool
	// shownTag is the last delivery that the front end has taken.
	shownTag uint64

	// unreadable is set, by the goroutine that empties the outbox, when a body could not be loaded.
	unreadable bool
}

// Serial tells the consumer from the others of its session.
func (c *Consumer) Serial() uint64 { return c.serial }

// Find returns the tag of the unacknowledged delivery of a message.
func (c *Consumer) Find(messageID []byte) (tag uint64, found bool) {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	return c.unacked.find(messageID)
}

func (c *Consumer) hasCredit() bool {
	switch q := c.queue; {
	case !c.started || c.unsent >= maxUnsent:
		return false
	case c.mode == AutoAck:
		return true
	case q.buffer != nil && q.broker.memory.bufferedIsShort(c.unacked.bytes):
		// With no store behind them, unacknowledged messages stay whole in memory.
		return false
	case c.unacked.count >= DefaultPrefetch && q.broker.memory.cached.Load() > 2*q.broker.memory.headShare:
		// A very large prefetch holds only as far as memory does.
		return false
	default:
		return c.unacked.count+c.answered < c.prefetch
	}
}

func (c *Consumer) start() {
	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	c.started = true
	q.advance()
}

func (c *Consumer) stage(e *entry) {
	e.attempts.Deliveries++
	c.lastTag++
	size := e.message.size()
	c.unsent += size
	c.hasLargeBody = c.hasLargeBody || len(e.message.body) > largeBody
	c.unacked.add(delivery{tag: c.lastTag, entry: e, size: size, count: e.attempts.Deliveries})
	c.staged = append(c.staged, Event{Consumer: c, Tag: c.lastTag, Count: e.attempts.Deliveries, message: e.message, entry: e})
}

func (c *Consumer) handOver() {
	if len(c.staged) > 0 {
		c.session.outbox.push(c.staged)
		c.staged = emptied(c.staged)
	}
}

// sent takes a run of the consumer's deliveries that the front end has written.
func (c *Consumer) sent(events []Event) {
	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.closed || q.ended != nil {
		return
	}
	for i := range events {
		c.unsent -= events[i].message.size()
	}
	if c.mode == AutoAck {
		for d := range c.unacked.takeThrough(events[len(events)-1].Tag) {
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

// close returns the consumer's unacknowledged messages to the queue. With blame,
// the oldest that the client saw counts as a failure, and may come back as a dead
// letter. With flushing, the front end will still write all that it has taken.
func (c *Consumer) close(blame, flushing bool) (dead *deadLetter) {
	q, now := c.queue, nowMillis()
	shown := c.session.outbox.recall(c)
	q.mu.Lock()
	defer q.mu.Unlock()
	c.closed = true
	q.detach(c)
	unacked := c.unacked
	c.unacked = deliveries{}
	for d := range unacked.takeThrough(c.lastTag) {
		switch e := d.entry; {
		case q.ended != nil:
		case d.tag > shown:
			e.attempts.Deliveries--
			q.giveBack(e, now)
		case c.mode == AutoAck && flushing:
			q.remove(e)
		case blame:
			blame, dead = false, q.fail(e, false, now)
		default:
			e.holders++
			c.unacked.add(d)
			c.returned++
			q.giveBack(e, now)
		}
	}
	q.advance()
	return dead
}

// reclaim takes back, for a closed consumer's late outcome, a message that it
// returned. That is too late once another consumer has had it.
func (c *Consumer) reclaim(d delivery) bool {
	q, e := c.queue, d.entry
	waiting := q.ended == nil && e.state == ready && e.attempts.Deliveries == d.count
	if waiting {
		e.state = taken
		if q.buffer != nil {
			q.buffer.waiting -= e.message.footprint()
		}
	}
	q.unhold(e)
	return waiting
}

// release ends the chance of a late outcome.
func (c *Consumer) release() {
	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	for d := range c.unacked.takeThrough(c.lastTag) {
		q.unhold(d.entry)
	}
}
