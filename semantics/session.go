package semantics

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics/selector"
)

const (
	// maxWorkBytes makes a session flush by itself when its front end has not.
	maxWorkBytes = 1 << 20
	// A closing session waits to learn whether the automatically acknowledged messages
	// that are being written reach the client: briefly, unless the client means to read on.
	closingWriteWait       = time.Second
	disconnectingWriteWait = time.Minute
)

// Session is one client's connection. Its calls gather work, and Flush hands that
// in, so a front end makes as many calls as one read brought and then flushes.
// One goroutine calls it; another empties its Outbox.
type Session struct {
	broker *Broker
	id     uint64
	// identity is nil for a session of the gateway's own.
	identity *Identity
	since    int64
	clientID string
	sharesID bool
	outbox   *Outbox
	pipeline *pipeline
	closed   chan struct{}
	// busy lasts from a call that may wait for a backend to the next Flush.
	busy atomic.Bool

	consumers  map[uint64]*Consumer
	lastSerial uint64
	// reading has what each consumer named, for other goroutines to see.
	readingMu sync.Mutex
	reading   map[*Consumer][]Destination
	// departed are the closed consumers whose messages can still be acknowledged.
	departed           []*Consumer
	departedDeliveries int
	// buffered counts, by non-durable subscription, the consumers that acknowledge or grant credit.
	buffered     map[*queue]int
	transactions map[*Transaction]struct{}
	temporaries  map[Destination]*temporary
	uncommitted  int64

	work *work
	now  int64
	// lastDue is the delivery time of the last message that it gave to a scheduler.
	lastDue int64
	// touched are the consumers whose queues the next flush advances.
	touched []*Consumer
	// unsynced are the queues with changes that the next receipt must make durable.
	unsynced  map[*queue]struct{}
	route     route
	ids       messageIDs
	origin    []byte
	signature Property
	covered   []delivery
	audience  []*queue
	// unvouched are the proxies whose owners have such changes.
	unvouched map[*proxy]struct{}
}

// Client describes who connects.
type Client struct {
	// Identity is nil for the gateway's own work, which has every right and leaves JMSXUserID as it is.
	Identity *Identity
	// ID scopes subscription names, and may be empty. One session at a time holds it.
	ID string
	// SharesID lets other sessions that share it have the same ID.
	SharesID bool
	// Bulk lets the session have as much on its way to a backend as all may together.
	Bulk bool
	// Interrupt is called, once and from any goroutine, when the session has failed.
	// It must not block. The front end then calls Close.
	Interrupt func()
}

func (b *Broker) newSession(client Client) *Session {
	s := &Session{
		broker: b, clientID: client.ID, sharesID: client.SharesID, outbox: newOutbox(client.Interrupt), closed: make(chan struct{}),
		identity: client.Identity, since: nowMillis(), reading: map[*Consumer][]Destination{},
		consumers: map[uint64]*Consumer{}, buffered: map[*queue]int{},
		transactions: map[*Transaction]struct{}{}, unsynced: map[*queue]struct{}{},
	}
	s.origin = newOrigin(client.ID)
	s.signature = Property{[]byte(PropertyUserID), selector.StringValue([]byte(s.Identity().User))}
	s.pipeline = newPipeline(b, s.outbox)
	if client.Bulk {
		s.pipeline.limit = b.memory.writingShare
	}
	return s
}

// Connect opens a session.
func (b *Broker) Connect(client Client) (*Session, error) {
	s := b.newSession(client)
	if err := b.clients.hold(s); err != nil {
		return nil, err
	}
	if s.identity != nil {
		b.clients.roster.add(s)
	}
	// This comes last, so that a reload which removes the user cannot miss the session.
	if err := s.access().checkKnown(); err != nil {
		b.clients.release(s)
		return nil, err
	}
	return s, nil
}

// ClientID is empty if the client gave none.
func (s *Session) ClientID() string { return s.clientID }

// Outbox has what the session wants sent to its client.
func (s *Session) Outbox() *Outbox { return s.outbox }

// Now is the time, in epoch milliseconds, at which the calls since the last Flush count as made.
func (s *Session) Now() int64 {
	if s.now == 0 {
		s.now = nowMillis()
	}
	return s.now
}

func (s *Session) currentWork() *work {
	if s.work == nil {
		s.work = newWork()
	}
	return s.work
}

func (s *Session) touch(c *Consumer) {
	if n := len(s.touched); n == 0 || s.touched[n-1] != c {
		s.touched = append(s.touched, c)
	}
}

// Notify is Confirm for sends alone: it does not wait for acknowledgements to become durable.
func (s *Session) Notify(receipt []byte) { s.currentWork().addReceipt(receipt) }

// Confirm puts a receipt in the outbox once all earlier calls have had their effect, durably.
func (s *Session) Confirm(receipt []byte) {
	w := s.currentWork()
	w.addReceipt(receipt)
	if len(s.unsynced) > 0 {
		for q := range s.unsynced {
			w.relied = append(w.relied, q)
			w.plan.on(q.stored.backend).batch.SyncAcks = true
		}
		clear(s.unsynced)
	}
	s.awaitOwners()
}

// Flush hands in the gathered work. It waits while the backend, a subscriber or
// the client itself is too far behind, which is what slows a producer down.
func (s *Session) Flush() {
	s.busy.Store(false)
	s.submit()
	s.pipeline.awaitRoom()
	s.outbox.awaitReader()
	for _, q := range s.audience {
		q.awaitRoom(s.isAwaited)
	}
	s.audience = emptied(s.audience)
}

func (s *Session) submit() {
	for _, c := range s.touched {
		c.supply.refresh()
	}
	s.touched, s.now = emptied(s.touched), 0
	if t := s.route.temporary; t != nil && t.member != "" {
		s.route = route{} // only its own gateway knows when it ends
	}
	if w := s.work; w != nil {
		s.work, s.audience = nil, w.fanout.appendQueues(s.audience)
		w.recordIDs()
		s.pipeline.submit(w)
	}
}

// isAwaited reports whether someone waits for this session to read on: its own
// subscription is full, and the acknowledgements that would drain it may be behind
// the sends that are being held back.
func (s *Session) isAwaited() bool {
	for q := range s.buffered {
		if q.buffer.full.Load() {
			return true
		}
	}
	return s.outbox.Failure() != nil
}

// Disconnect ends the session at the client's wish, and gives receipt, unless it
// is nil, as the last event.
func (s *Session) Disconnect(receipt []byte) {
	s.letGo(parting{orderly: true}, disconnectingWriteWait)
	if receipt != nil {
		s.Confirm(receipt)
	}
	s.finish(Ending{})
}

// Close ends the session against the client's wish. The oldest unacknowledged
// message of each consumer is blamed, unless the cause is ErrUnavailable or an operator.
func (s *Session) Close(ending Ending) {
	cause := s.outbox.Failure()
	if cause == nil {
		cause = ending.Err
	}
	blame := !errors.Is(cause, ErrUnavailable) && !errors.Is(cause, errDismissed)
	s.letGo(parting{blame: blame, shutdown: errors.Is(cause, ErrShutdown)}, closingWriteWait)
	s.finish(ending)
}

// AwaitReturns follows Close. It waits until the messages whose acknowledgement had an unknown
// outcome are gone or back in their places, so that the next session gets them in order.
func (s *Session) AwaitReturns() { s.pipeline.resolving.Wait() }

// letGo rolls back and returns all that the session holds (§6.2.15).
func (s *Session) letGo(how parting, writeWait time.Duration) {
	for _, c := range s.consumers {
		s.outbox.recall(c)
	}
	for tx := range s.transactions {
		s.Abort(tx)
	}
	for _, c := range s.consumers {
		if c.mode != AutoAck {
			s.closeConsumer(c, how)
		}
	}
	if len(s.consumers) > 0 {
		s.submit()
		s.outbox.awaitWrite(writeWait)
	}
	for _, c := range s.consumers {
		s.closeConsumer(c, how)
	}
	for _, c := range s.departed {
		c.supply.release()
	}
	s.departed = nil
	for _, t := range s.temporaries {
		s.endTemporary(t)
	}
	s.currentWork().release(&s.route)
	s.broker.clients.release(s)
}

func (s *Session) finish(ending Ending) {
	s.catchUp()
	s.outbox.end(ending)
}

// catchUp waits for the session's earlier calls, before one that goes straight to a backend.
func (s *Session) catchUp() {
	s.busy.Store(true)
	s.submit()
	s.pipeline.awaitIdle()
}
