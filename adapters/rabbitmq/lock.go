package rabbitmq

import (
	"context"
	"crypto/rand"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// lockPatience covers the time that the broker takes to free the locks of a closed connection.
const lockPatience = 1500 * time.Millisecond

// lockPoll is the longest pause between tries for a lock.
const lockPoll = 80 * time.Millisecond

// lock takes an exclusive queue, which lasts until unlock or the connection's end.
// It succeeds if this connection has it already.
func (c *connection) lock(ctx context.Context, name string, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, lockPoll) {
		last := time.Now().After(deadline)
		err := c.tryLock(ctx, name, last || wait == lockPoll)
		if !hasCode(err, amqp.ResourceLocked) {
			return err
		}
		if last || !pause(ctx, wait) {
			return semantics.ErrClaimed
		}
	}
}

// tryLock takes a lock's spare if the lock is long in coming free, and stranded. It looks at the other
// of the two after it has taken one, so of two gateways that take one each, at least one gives up.
func (c *connection) tryLock(ctx context.Context, name string, overdue bool) error {
	own, other := name, c.dialer.locks.spareOf(name)
	err := c.declareExclusive(ctx, own)
	if overdue && hasCode(err, amqp.ResourceLocked) && c.dialer.locks.isStranded(ctx, own) {
		own, other = other, own
		err = c.declareExclusive(ctx, own)
	}
	if err != nil {
		return err
	}
	// Deleting is a quiet way to ask: it fails only if the queue is another's.
	if err = c.deleteQueue(ctx, other); err == nil || hasCode(err, amqp.ResourceLocked) && c.dialer.locks.isStranded(ctx, other) {
		return nil
	}
	c.unlock(ctx, name)
	return err
}

func (c *connection) declareExclusive(ctx context.Context, name string) error {
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclare(name, false, false, true, false, amqp.Table{"x-queue-type": "classic"})
		return err
	})
}

func (c *connection) unlock(ctx context.Context, name string) {
	// If this fails, the lock is another's, or goes with the connection.
	_ = c.deleteQueue(ctx, name)
	_ = c.deleteQueue(ctx, c.dialer.locks.spareOf(name))
}

// isLockedByAnother reports whether another connection has that lock, or its spare.
func (c *connection) isLockedByAnother(ctx context.Context, name string) bool {
	return c.isAnothers(ctx, name) || c.isAnothers(ctx, c.dialer.locks.spareOf(name))
}

// isAnothers reports whether a connection on a running node has an exclusive queue. Asked about a
// stranded one, RabbitMQ answers only after a minute.
func (c *connection) isAnothers(ctx context.Context, name string) bool {
	soon, cancel := context.WithTimeout(ctx, strandedDoubt)
	defer cancel()
	_, err := c.inspect(soon, name)
	return hasCode(err, amqp.ResourceLocked) || soon.Err() != nil && !c.dialer.locks.isStranded(ctx, name)
}

// announce lets a later connection tell whether a lock is still this one's, which
// the broker may keep until it misses the heart-beats, or another gateway's.
func (b *Backend) announce(c *connection) error {
	ctx, cancel := b.bounded()
	defer cancel()
	c.presence = b.options.lockQueue(b.options.Prefix + "connection." + rand.Text())
	return c.declareExclusive(ctx, c.presence)
}
