package rabbitmq

import (
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	firstPrefetch = 64
	maxPrefetch   = 16384
	prefetchBytes = 32 << 20
	// doubtDelay is how long a Read waits for expected messages before the broker is asked.
	doubtDelay = 50 * time.Millisecond
)

// feed is a channel that consumes one queue. It has one active consumer, which is
// replaced when its prefetch is full and more is wanted; a cancelled consumer keeps
// its leases. Deliveries thus come in order, and go back in order when the channel closes.
//
// The channel is transactional: the broker then makes one write for many acknowledgements,
// and answers when it has them.
type feed struct {
	queue   string
	ch      *amqp.Channel
	closed  chan *amqp.Error
	traffic *traffic

	leases    leases
	consumers []*consumer // those that may have leases, and last the active one
	wanted    bool
	// returning says that the latest delivery had been delivered before.
	returning bool

	received, bytes int64
	// backlog is what received will be when all that the broker last counted has come.
	// With the confirmed sends, base gives the same for this gateway's own messages.
	backlog, base int64
	foreign       bool
	// doubtAt is when to ask the broker about a shortfall, and emptySince since when it has had nothing.
	doubtAt, emptySince time.Time
}

type consumer struct {
	tag            string
	prefetch, open int
	received       int64
	// retired is set before it is cancelled, and drained is closed after its last delivery.
	retired bool
	drained chan struct{}
}

func openFeed(c *connection, queue string, t *traffic) (*feed, error) {
	ch, err := c.Channel()
	if err != nil {
		return nil, err
	}
	f := &feed{queue: queue, ch: ch, closed: ch.NotifyClose(make(chan *amqp.Error, 1)), traffic: t}
	return f, ch.Tx()
}

func (f *feed) active() *consumer {
	if f == nil || len(f.consumers) == 0 {
		return nil
	}
	return f.consumers[len(f.consumers)-1]
}

// isFull means that no delivery is on its way. Only then is it safe to cancel: the
// broker would put those back out of order.
func (f *feed) isFull() bool {
	c := f.active()
	return c == nil || c.retired || c.open >= c.prefetch
}

func (f *feed) nextPrefetch() int {
	c := f.active()
	if c == nil {
		return firstPrefetch
	}
	averageSize := 1 + f.bytes/max(1, f.received)
	return max(2, min(4*c.prefetch, maxPrefetch, int(prefetchBytes/averageSize)))
}

// census counts the consumers that the broker may know of. One whose last lease was
// just acknowledged lingers there.
func (f *feed) census() int {
	if time.Since(f.leases.sentAt) > time.Second || len(f.consumers) > 64 {
		f.consumers = slices.DeleteFunc(f.consumers, func(c *consumer) bool { return c.retired && c.open == 0 && c != f.active() })
	}
	return len(f.consumers)
}

// expect takes the broker's count of waiting messages.
func (f *feed) expect(waiting int) {
	f.backlog = f.received + int64(waiting)
	f.base = f.backlog - f.traffic.published.Load()
}

func (f *feed) note(d *amqp.Delivery, c *consumer) *lease {
	f.received++
	c.received++
	f.bytes += int64(len(d.Body))
	f.base = max(f.base, f.received-f.traffic.published.Load())
	f.returning = d.Redelivered
	return f.leases.add(d.DeliveryTag, c)
}

// shortfall estimates how many messages are still to come, given a count of confirmed sends.
func (f *feed) shortfall(confirmed int64) int64 {
	return max(f.backlog, f.base+confirmed) - f.received
}

func (f *feed) isBehind() bool { return f != nil && f.shortfall(f.traffic.confirmed.Load()) > 0 }

// doubt reports whether it has set doubtAt.
func (f *feed) doubt() bool {
	if !f.doubtAt.IsZero() {
		return false
	}
	f.doubtAt = time.Now().Add(doubtDelay)
	return true
}

// resolveDoubt gives up on a shortfall that native consumers, a time to live or a
// length limit must have taken. A held queue has no native consumer, though the broker
// counts basic.get as one, and giving up too soon there would lose marks.
func (f *feed) resolveDoubt(q amqp.Queue, now time.Time, held bool) {
	patience := 2 * time.Second
	if held {
		patience = absenceLimit
	}
	f.foreign = !held && q.Consumers > f.census()
	f.doubtAt = time.Time{}
	switch {
	case q.Messages > 0:
		f.emptySince = time.Time{}
	case f.foreign || !f.emptySince.IsZero() && now.Sub(f.emptySince) > patience:
		f.emptySince = time.Time{}
		f.expect(0)
	case f.emptySince.IsZero():
		f.emptySince = now
	}
}

func (f *feed) send(to *socket, a acks) (err error) {
	to.gather(func() {
		if a.upTo > 0 {
			err = f.ch.Ack(a.upTo, true)
		}
		for i := 0; i < len(a.singles) && err == nil; i++ {
			err = f.ch.Ack(a.singles[i], false)
		}
	})
	if err != nil {
		return err
	}
	return f.ch.TxCommit()
}
