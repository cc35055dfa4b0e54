package semantics

import (
	"errors"
	"sync"
	"time"
)

const (
	// maxUnsentReceipts bounds, in bytes, the receipts for a client that does not read them.
	maxUnsentReceipts = 16 << 20
	receiptOverhead   = 96
)

// Event is a delivery, unless it is Exhausted, Ended or, with no Consumer, a receipt.
type Event struct {
	Consumer *Consumer
	// Tag names the delivery among those of its consumer.
	Tag uint64
	// Count is JMSXDeliveryCount (§3.5.11).
	Count uint32
	// Exhausted ends a drain or a browse. Its Tag is that of the Grant, and the next delivery
	// has the tag after the last delivery's.
	Exhausted bool
	Receipt   []byte
	// Ended says why a Credited consumer will get nothing more, though its session goes on.
	// The front end tells the client, and unsubscribes.
	Ended error

	// part is the Consumer, or that part of it which made the delivery.
	part    *Consumer
	message *Message
	entry   *entry
}

// Message returns the whole of a delivered message, and may wait for the backend.
// If it returns false, the front end skips the delivery.
func (e *Event) Message() (*Message, bool) {
	c := e.Consumer
	if c.unreadable.Load() {
		return nil, false
	}
	if e.message.HasBody() {
		return e.message, true
	}
	m, err := whole(e.message, e.part.queue.source, e.entry.handle)
	if err == nil {
		return m, true
	}
	// Gone is a message of a closed consumer that another has finished since.
	if !errors.Is(err, ErrGone) {
		// A later delivery must not follow the missing one: its outcome could cover it.
		c.unreadable.Store(true)
		c.session.outbox.fail(err, nil)
	}
	return nil, false
}

// Ending is the last that a session has to say.
type Ending struct {
	// Err is nil after an orderly close.
	Err error
	// Receipt is the first that Err keeps from being given, if any.
	Receipt []byte
}

// Outbox is what a session has for its client, in order. One goroutine of the
// front end empties it, beside the one that calls the session.
type Outbox struct {
	ready     signal
	interrupt func()

	mu           sync.Mutex
	changed      sync.Cond
	events       []Event
	spare        []Event
	receiptBytes int
	writing      bool
	takes        uint64
	abandoned    bool
	failure      *Ending
	ending       *Ending
}

func newOutbox(interrupt func()) *Outbox {
	o := &Outbox{ready: newSignal(), interrupt: interrupt}
	o.changed.L = &o.mu
	return o
}

// Ready is signalled when Take may have something new.
func (o *Outbox) Ready() <-chan struct{} { return o.ready }

// Take returns the events that wait, which are valid until the next Take. With the
// last of them it returns the ending.
func (o *Outbox) Take() ([]Event, *Ending) {
	o.mu.Lock()
	defer o.mu.Unlock()
	all := o.events
	o.events, o.spare = emptied(o.spare), all
	events := all[:0]
	for i := range all {
		if c := all[i].part; c != nil {
			if c.recalled || all[i].Consumer.recalled {
				continue
			}
			if !all[i].Exhausted {
				c.shownTag = all[i].Tag
			}
		}
		events = append(events, all[i])
	}
	o.writing, o.receiptBytes = len(events) > 0, 0
	o.takes++
	o.changed.Broadcast()
	return events, o.ending
}

// Sent reports that the client has been sent some taken events, in order.
func (o *Outbox) Sent(events []Event) {
	for len(events) > 0 {
		first, run := &events[0], 1
		for first.message != nil && run < len(events) && events[run].part == first.part && !events[run].Exhausted {
			run++
		}
		if first.message != nil && !first.Consumer.unreadable.Load() {
			first.part.sent(events[:run])
		}
		events = events[run:]
	}
}

// Abandon reports that nothing more will be taken or sent.
func (o *Outbox) Abandon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.abandoned, o.writing, o.events, o.receiptBytes = true, false, nil, 0
	o.changed.Broadcast()
}

func (o *Outbox) push(events []Event) { o.pushReceipts(events, 0) }

func (o *Outbox) pushReceipts(events []Event, bytes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.abandoned {
		o.events = append(o.events, events...)
		o.receiptBytes += bytes
		o.ready.send()
	}
}

// recall withholds a consumer's deliveries from now on, and returns the tag of the
// last one that the client may have seen.
func (o *Outbox) recall(c *Consumer) uint64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	c.recalled = true
	return c.shownTag
}

// noteShown is for a consumer whose client is behind a proxy, which knows best what it has seen.
func (o *Outbox) noteShown(c *Consumer, tag uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	c.recalled, c.shownTag = true, tag
}

// awaitReader holds a session back while its client leaves too many receipts unread.
func (o *Outbox) awaitReader() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.receiptBytes > maxUnsentReceipts && o.failure == nil {
		o.changed.Wait()
	}
}

// awaitWrite waits, for a limited time, until what has been taken has been sent.
func (o *Outbox) awaitWrite(limit time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	late := false
	defer time.AfterFunc(limit, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		late = true
		o.changed.Broadcast()
	}).Stop()
	for take := o.takes; o.writing && o.takes == take && !late; {
		o.changed.Wait()
	}
}

// fail asks the front end to close the session. The first cause is the one reported.
func (o *Outbox) fail(cause error, receipt []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure == nil {
		o.failure = &Ending{cause, receipt}
		o.changed.Broadcast()
		o.interrupt()
	}
}

// Failure is why the session has failed, or nil.
func (o *Outbox) Failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure == nil {
		return nil
	}
	return o.failure.Err
}

func (o *Outbox) end(ending Ending) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ending = o.failure; o.ending == nil {
		o.ending = &ending
	}
	o.ready.send()
}
