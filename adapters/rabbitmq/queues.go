package rabbitmq

import (
	"context"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// statTimeout is how long the broker waits for a quorum queue's counts before it reports zeros.
const statTimeout = 250 * time.Millisecond

// quorumArguments lift the delivery limit and consumer timeout, though a policy can overrule them.
func quorumArguments() amqp.Table {
	const year = 365 * 24 * time.Hour
	return amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": int64(-1), "x-consumer-timeout": year.Milliseconds()}
}

func declareQuorum(ch *amqp.Channel, name string) error {
	_, err := ch.QueueDeclare(name, true, false, false, false, quorumArguments())
	return err
}

func declareExchange(ch *amqp.Channel, name string) error {
	return ch.ExchangeDeclare(name, amqp.ExchangeTopic, true, false, false, false, nil)
}

// count closes the channel if the queue is missing.
func count(ch *amqp.Channel, name string) (amqp.Queue, error) {
	for tries := 1; ; tries++ {
		began := time.Now()
		q, err := ch.QueueDeclarePassive(name, false, false, false, false, nil)
		if err != nil || q.Messages+q.Consumers > 0 || time.Since(began) < statTimeout || tries == 8 {
			return q, err
		}
	}
}

// inspect gives errNoQueue if the queue is missing.
func (c *connection) inspect(ctx context.Context, name string) (amqp.Queue, error) {
	found := make(chan amqp.Queue, 1)
	err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		q, err := count(ch, name)
		found <- q
		return err
	})
	if isMissing(err) {
		return amqp.Queue{}, fmt.Errorf("%q: %w", name, errNoQueue)
	} else if err != nil {
		return amqp.Queue{}, err
	}
	return <-found, nil
}

// inspectAtRest gives the consumers of a claim that has just ended time to leave.
// The broker takes their messages back a little after it frees their lock.
func (c *connection) inspectAtRest(ctx context.Context, name string, patience time.Duration) (amqp.Queue, error) {
	for deadline := time.Now().Add(patience); ; {
		q, err := c.inspect(ctx, name)
		if err != nil || q.Consumers == 0 || time.Now().After(deadline) || !pause(ctx, 20*time.Millisecond) {
			return q, err
		}
	}
}

// ensureQueue uses an existing queue as it is.
func (c *connection) ensureQueue(ctx context.Context, name string, create bool) (made bool, err error) {
	err = c.dialer.registry.inTurn(name, func() (err error) {
		made, err = c.findOrMakeQueue(ctx, name, create)
		return err
	})
	return made, err
}

// finishQueue is for a queue that exists, and may have been made just before a crash.
func (b *Backend) finishQueue(ctx context.Context, name string) error {
	r := &b.dialer.registry
	return b.administerWithin(ctx, func(ctx context.Context, c *connection) error {
		return r.inTurn(name, func() error { return r.finish(ctx, c, name) })
	})
}

func (c *connection) findOrMakeQueue(ctx context.Context, name string, create bool) (made bool, err error) {
	err = c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclarePassive(name, false, false, false, false, nil)
		return err
	})
	switch {
	case err == nil:
		err = c.dialer.registry.finish(ctx, c, name)
	case hasCode(err, amqp.ResourceLocked): // a native client's exclusive queue takes sends
		return false, nil
	case !isMissing(err):
	case isReserved(name):
		err = errNoQueue
	case !create:
		err = fmt.Errorf("%w, and create is false; see jmsgate provision", errNoQueue)
	default:
		made, err = true, c.dialer.registry.create(ctx, c, name)
	}
	if err != nil {
		return false, fmt.Errorf("queue %q: %w", name, err)
	}
	return made, nil
}

func (c *connection) ensureExchange(ctx context.Context, name string, create bool) error {
	err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		return ch.ExchangeDeclarePassive(name, amqp.ExchangeTopic, true, false, false, false, nil)
	})
	if isMissing(err) && create {
		err = c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return declareExchange(ch, name) })
	}
	if err != nil {
		return fmt.Errorf("exchange %q: %w", name, err)
	}
	return nil
}

func (c *connection) deleteQueue(ctx context.Context, name string) error {
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.QueueDelete(name, false, false, false)
		return err
	})
}

// purgeQueue waits for leased messages to come back, since a purge spares them.
func (c *connection) purgeQueue(ctx context.Context, name string) error {
	return c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, _ = c.inspectAtRest(ctx, name, time.Second) // the purge reports any failure
		if _, err := ch.QueuePurge(name, false); !isMissing(err) {
			return err
		}
		return nil
	})
}
