package rabbitmq

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	// followExpiry is how long a follower's queue outlasts its consumer.
	followExpiry   = time.Minute
	followPrefetch = 1024
	// The types of the messages that a follower sends itself.
	witnessType = "witness"
	beaconType  = "beacon"
)

var errMissed = errors.New("RabbitMQ restarted or was long out of reach, so topic messages may have been missed")

// follower reads a classic queue that outlasts a lost connection. Such a queue loses
// messages when the broker restarts, so its first message is a transient witness,
// which stays leased: if the witness is still there, so is all the rest.
type follower struct {
	backend *Backend
	link    *link
	queue   string
	binding binding
	deliver func([]*semantics.Message)
	life    context.Context
	end     context.CancelCauseFunc
	// unconfirmed has the messages that were delivered, and whose acknowledgement may not have counted.
	unconfirmed []*semantics.Message

	closeOnce sync.Once

	mu      sync.Mutex
	beacons map[string]chan error
	serial  int
}

// Follow implements semantics.TopicBackend.
func (b *Backend) Follow(pattern semantics.Destination, deliver func([]*semantics.Message), lost func(error)) (semantics.Follower, error) {
	bound, err := b.options.bindingOf(pattern)
	if err != nil {
		return nil, err
	}
	if b.closed.Load() {
		return nil, errClosed
	}
	f := &follower{
		backend: b, link: b.consuming.join(), queue: b.options.ownName("follow.", rand.Text()),
		binding: bound, deliver: deliver, beacons: map[string]chan error{},
	}
	f.life, f.end = context.WithCancelCause(b.life)
	t, err := f.start()
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("following %s: %w", pattern, err)
	}
	go func() {
		defer f.Close()
		if err := f.run(t); f.life.Err() == nil {
			f.end(err)
			lost(err)
		}
	}()
	return f, nil
}

func (f *follower) start() (*tap, error) {
	b := f.backend
	ctx, cancel := b.bounded()
	defer cancel()
	c, err := f.link.get(ctx)
	if err == nil {
		err = b.administerWithin(ctx, f.declare)
	}
	if err != nil {
		return nil, err
	}
	if _, err := b.dialer.alarm.awaitUnlessRaised(ctx, f.post(witnessType, "")); err != nil {
		return nil, err
	}
	t, err := within(ctx, func() (*tap, error) { return openTap(c, f.queue, false) })
	if err != nil {
		return nil, err
	}
	if err := b.administerWithin(ctx, f.bind); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (f *follower) declare(ctx context.Context, c *connection) error {
	o := f.backend.options
	if err := c.ensureExchange(ctx, o.Exchange, o.Create); err != nil {
		return err
	}
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclare(f.queue, true, false, false, false, amqp.Table{"x-queue-type": "classic", "x-expires": followExpiry.Milliseconds()})
		return err
	})
}

func (f *follower) bind(ctx context.Context, c *connection) error {
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		return ch.QueueBind(f.queue, f.binding.key, f.backend.options.Exchange, false, nil)
	})
}

// post sends the follower a message of its own.
func (f *follower) post(kind, id string) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		ctx, cancel := f.backend.bounded()
		defer cancel()
		outcome <- f.backend.publisher.publish(ctx, []parcel{{key: f.queue, content: amqp.Publishing{Type: kind, MessageId: id}}})
	}()
	return outcome
}

func (f *follower) run(t *tap) error {
	for {
		f.pass(t)
		t.close()
		if f.life.Err() != nil || t.witness == nil || !f.canRecogniseUnconfirmed() {
			return errMissed
		}
		var err error
		if t, err = f.resume(); err != nil {
			return err
		}
	}
}

func (f *follower) resume() (*tap, error) {
	ctx, cancel := context.WithTimeout(f.life, followExpiry)
	defer cancel()
	for ctx.Err() == nil {
		c, err := f.link.get(ctx)
		if err != nil {
			break
		}
		q, err := c.inspect(ctx, f.queue)
		if err == nil && q.Consumers == 0 { // else the broker still waits for the old connection
			var t *tap
			if t, err = within(ctx, func() (*tap, error) { return openTap(c, f.queue, true) }); err == nil {
				return t, nil
			}
		}
		if errors.Is(err, errNoQueue) || errors.Is(err, errMissed) {
			break
		}
		pause(ctx, doubtDelay)
	}
	return nil, errMissed
}

// deleteQueue leaves the queue to expire if the broker is out of reach.
func (f *follower) deleteQueue() {
	ctx, cancel := context.WithTimeout(f.backend.life, closeTimeout)
	defer cancel()
	if c, err := f.backend.admin.get(ctx); err == nil {
		_ = c.deleteQueue(ctx, f.queue)
	}
}

// CatchUp implements semantics.Follower. It sends a beacon down the queue.
func (f *follower) CatchUp() error {
	ctx, cancel := context.WithTimeoutCause(f.life, f.backend.options.Timeout, errNoAnswer)
	defer cancel()
	seen := make(chan error, 1)
	f.mu.Lock()
	f.serial++
	id := strconv.Itoa(f.serial)
	f.beacons[id] = seen
	f.mu.Unlock()
	defer f.sight(id)

	alarm := &f.backend.dialer.alarm
	raised, err := alarm.awaitUnlessRaised(ctx, f.post(beaconType, id))
	if !raised && err == nil {
		raised, err = alarm.awaitUnlessRaised(ctx, seen)
	}
	if raised {
		return f.awaitEmpty(ctx)
	}
	return err
}

// awaitEmpty stands in for a beacon under an alarm, when nothing new is published either.
func (f *follower) awaitEmpty(ctx context.Context) error {
	for {
		c, err := f.link.get(ctx)
		if err != nil {
			return err
		}
		q, err := c.inspect(ctx, f.queue)
		if !pause(ctx, doubtDelay) {
			return context.Cause(ctx)
		}
		if err != nil || q.Messages == 0 {
			return err
		}
	}
}

func (f *follower) sight(beacon string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if seen := f.beacons[beacon]; seen != nil {
		seen <- nil
		delete(f.beacons, beacon)
	}
}

// Close implements semantics.Follower.
func (f *follower) Close() {
	f.closeOnce.Do(func() {
		f.end(errReleased)
		f.link.users.Add(-1)
		f.backend.spawn(&f.backend.sources, f.deleteQueue)
	})
}
