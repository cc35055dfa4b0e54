package rabbitmq

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/singleflight"
)

const (
	// registrySave is the longest that the broker waits before it saves a quiet registry by itself.
	registrySave = 1100 * time.Millisecond
	// leaderPatience is how long an empty queue may take to answer before it counts as ruined.
	leaderPatience = 3 * time.Second
)

// registry makes new quorum queues safe from a kill of the broker.
//
// Ra notes a new queue in a DETS table, names.dets, whose write cache it does not
// flush. A node that is killed before the cache is written discards the queue's log at
// its next start, and the queue never elects a leader again. DETS also writes its cache
// when it looks up a key that is not in it, and to declare a quorum queue of an unused
// name does that. So a decoy is declared after each new queue, and deleted again.
type registry struct {
	decoyPrefix string
	// making lets one caller at a time work on a name, and the others share its outcome.
	making singleflight.Group
	// cutShort has the queues whose declaration began, and is not known to be written.
	cutShort sync.Map

	begun atomic.Int64
	// flushing lets those who wait for a decoy share the next.
	flushing sync.Mutex
	finished int64
	// litter has the decoys that a lost connection has left behind.
	litter sync.Map
}

func (r *registry) inTurn(name string, work func() error) error {
	_, err, _ := r.making.Do(name, func() (any, error) { return nil, work() })
	return err
}

// create returns when the new queue may be trusted with messages.
func (r *registry) create(ctx context.Context, c *connection, name string) error {
	err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return declareQuorum(ch, name) })
	if err == nil {
		return r.secure(ctx, c, name)
	}
	if c.IsClosed() || ctx.Err() != nil {
		r.cutShort.Store(name, nil)
	}
	return err
}

// secure waits for the broker's own timer if it refuses a decoy.
func (r *registry) secure(ctx context.Context, c *connection, name string) error {
	err := r.flush(ctx, c, r.begun.Load())
	if err != nil && (c.IsClosed() || !pause(ctx, registrySave) || c.IsClosed()) {
		r.cutShort.Store(name, nil)
		return err
	}
	r.cutShort.Delete(name)
	return nil
}

// flush has the broker write all that was declared when begun had the value earlier.
func (r *registry) flush(ctx context.Context, c *connection, earlier int64) error {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	if r.finished > earlier {
		return nil
	}
	serial, decoy := r.begun.Add(1), r.decoyPrefix+rand.Text()
	err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclare(decoy, true, false, false, false, amqp.Table{"x-queue-type": "quorum", "x-expires": followExpiry.Milliseconds()})
		return err
	})
	if err == nil || c.IsClosed() {
		r.litter.Store(decoy, nil)
	}
	if err == nil {
		r.finished = serial
		c.doBeforeShut(func() { r.sweep(c) })
	}
	return err
}

func (r *registry) sweep(c *connection) {
	for decoy := range r.litter.Range {
		if _, ours := r.litter.LoadAndDelete(decoy); ours && c.deleteQueue(context.Background(), decoy.(string)) != nil {
			r.litter.Store(decoy, nil)
			return
		}
	}
}

// finish completes the declaration of a queue that exists, if that was cut short.
func (r *registry) finish(ctx context.Context, c *connection, name string) error {
	if _, cutShort := r.cutShort.Load(name); !cutShort {
		return nil
	}
	switch ruined, err := r.isRuined(ctx, c, name); {
	case err != nil:
		return err
	case ruined:
		return r.replace(ctx, c, name)
	}
	return r.secure(ctx, c, name)
}

// isRuined reports whether a queue is empty and silent, in a cluster that can make another.
func (r *registry) isRuined(ctx context.Context, c *connection, name string) (bool, error) {
	if q, err := c.inspect(ctx, name); err != nil || q.Messages+q.Consumers > 0 {
		return false, err
	}
	if err := r.flush(ctx, c, r.begun.Load()); err != nil {
		return false, err
	}
	soon, cancel := context.WithTimeoutCause(ctx, leaderPatience, errNoLeader)
	defer cancel()
	// A channel that waits for the queue cannot be closed, and would delay its connection's end.
	aside, err := c.dialer.dial(ctx, "probing")
	if err != nil {
		return false, err
	}
	defer aside.socket.Close()
	err = aside.onSpareChannel(soon, func(ch *amqp.Channel) error {
		_, _, err := ch.Get(name, false)
		return err
	})
	if errors.Is(err, errNoLeader) {
		return true, nil
	}
	return false, err
}

var errNoLeader = errors.New("the queue has no leader")

// replace loses nothing, as the queue has never confirmed a message of ours, and could not for anyone else.
func (r *registry) replace(ctx context.Context, c *connection, name string) error {
	// The broker waits 5 s for the leader, which may be longer than the caller does.
	if err := c.deleteQueue(context.WithoutCancel(ctx), name); err != nil {
		return fmt.Errorf("a crash of RabbitMQ has ruined it, and it cannot be deleted: %w", err)
	}
	return r.create(ctx, c, name)
}
