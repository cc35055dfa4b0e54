package rabbitmq

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// Check names all that is missing or wrong. AMQP cannot list rights, but the broker
// checks the right to a call before its arguments, so each is probed with a call
// that cannot take effect.
func Check(o Options, needs semantics.Needs) error {
	o = o.withDefaults()
	p := planOf(o, needs)
	return visit(o, "checking", func(ctx context.Context, c *connection) error {
		k := checker{ctx, c, o}
		follow := o.ownName("follow.", rand.Text())
		return errors.Join(
			p.badNames, k.exchange(),
			forEach(p.shared, func(queue string) error { return k.queue(queue, false) }),
			forEach(p.own, func(queue string) error { return k.queue(queue, true) }),
			forEach(p.bindings, func(b [2]string) error { return k.mayBind(b[0]) }),
			k.mayConfigure(o.lockQueue(o.stateQueue())), k.mayConfigure(follow), k.mayRead(follow), k.mayBind(follow),
			// These come last, as an alarm stops a connection that publishes.
			k.mayPublish("", "amq.default"), k.mayPublish(o.Exchange, o.Exchange),
		)
	})
}

type checker struct {
	ctx     context.Context
	conn    *connection
	options Options
}

func (k checker) probe(right string, call func(*amqp.Channel) error) error {
	err := k.conn.onSpareChannel(k.ctx, call)
	switch {
	case hasCode(err, amqp.AccessRefused):
		return fmt.Errorf("the user lacks the right to %s", right)
	case err == nil, hasCode(err, amqp.PreconditionFailed), hasCode(err, amqp.NotFound), hasCode(err, amqp.ResourceLocked):
		return nil
	}
	return fmt.Errorf("checking the right to %s: %w", right, err)
}

func (k checker) mayConfigure(queue string) error {
	return k.probe(fmt.Sprintf("configure queue %q", queue), func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclare(queue, true, false, false, false, amqp.Table{"x-expires": int64(-1)})
		return err
	})
}

func (k checker) mayRead(queue string) error {
	return k.probe(fmt.Sprintf("read queue %q", queue), func(ch *amqp.Channel) error {
		_, err := ch.Consume(queue, "", false, false, false, false, amqp.Table{"x-priority": "invalid"})
		return err
	})
}

func (k checker) mayBind(queue string) error {
	exchange := k.options.Exchange
	return k.probe(fmt.Sprintf("bind: write queue %q and read exchange %q", queue, exchange), func(ch *amqp.Channel) error {
		return ch.QueueUnbind(queue, k.options.Prefix+rand.Text(), exchange, nil)
	})
}

func (k checker) mayPublish(exchange, shown string) error {
	return k.probe(fmt.Sprintf("write exchange %q", shown), func(ch *amqp.Channel) error {
		closed := ch.NotifyClose(make(chan *amqp.Error, 1))
		err := ch.Tx()
		if err == nil {
			err = errors.Join(ch.Publish(exchange, k.options.Prefix+"check", false, false, amqp.Publishing{}), ch.TxRollback())
		}
		if ch.IsClosed() {
			return closeCause(closed)
		}
		return err
	})
}

func (k checker) queue(name string, own bool) error {
	_, err := k.conn.inspect(k.ctx, name)
	switch {
	case errors.Is(err, errNoQueue) && k.options.Create:
		err = k.mayConfigure(name)
	case errors.Is(err, errNoQueue):
		err = fmt.Errorf("queue %q is missing", name)
	case err == nil && own:
		err = k.setting(fmt.Sprintf("queue %q", name), func(ch *amqp.Channel) error { return declareQuorum(ch, name) })
	}
	return errors.Join(err, k.mayRead(name))
}

func (k checker) exchange() error {
	name := k.options.Exchange
	err := k.conn.ensureExchange(k.ctx, name, false)
	switch {
	case isMissing(err) && k.options.Create:
		return k.probe(fmt.Sprintf("configure exchange %q", name), func(ch *amqp.Channel) error {
			return ch.ExchangeDeclare(name, amqp.ExchangeTopic, true, false, false, false, amqp.Table{"alternate-exchange": int64(0)})
		})
	case isMissing(err):
		return fmt.Errorf("exchange %q is missing", name)
	case err != nil:
		return err
	}
	return k.setting(fmt.Sprintf("exchange %q", name), func(ch *amqp.Channel) error { return declareExchange(ch, name) })
}

// setting declares again what exists, which only a user who may configure it can do.
// A consumer timeout or an alternate exchange does no harm.
func (k checker) setting(what string, declare func(*amqp.Channel) error) error {
	err := k.conn.onSpareChannel(k.ctx, declare)
	names := func(setting string) bool { return strings.Contains(err.Error(), "arg '"+setting+"'") }
	if hasCode(err, amqp.PreconditionFailed) && !slices.ContainsFunc([]string{"x-consumer-timeout", "alternate-exchange"}, names) {
		return fmt.Errorf("%s has a wrong setting: %w", what, err)
	}
	return nil
}
