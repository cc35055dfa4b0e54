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
		err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
			_, err := ch.QueueDeclare(name, false, false, true, false, amqp.Table{"x-queue-type": "classic"})
			return err
		})
		if !hasCode(err, amqp.ResourceLocked) {
			return err
		}
		if time.Now().After(deadline) || !pause(ctx, wait) {
			return semantics.ErrClaimed
		}
	}
}

func (c *connection) unlock(ctx context.Context, name string) {
	// If this fails, the lock is another's, or goes with the connection.
	_ = c.deleteQueue(ctx, name)
}

// isLockedByAnother reports whether another connection has that exclusive queue.
func (c *connection) isLockedByAnother(ctx context.Context, name string) bool {
	_, err := c.inspect(ctx, name)
	return hasCode(err, amqp.ResourceLocked)
}

// announce lets a later connection tell whether a lock is still this one's, which
// the broker may keep until it misses the heart-beats, or another gateway's.
func (b *Backend) announce(c *connection) error {
	ctx, cancel := b.bounded()
	defer cancel()
	c.presence = b.options.lockQueue(b.options.Prefix + "connection." + rand.Text())
	return c.lock(ctx, c.presence, 0)
}
