package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// plan is what some needs come to in the broker.
type plan struct {
	// own are the gateway's queues, and shared those that native clients use too.
	own, shared []string
	bindings    [][2]string // queue and key
	badNames    error
}

func planOf(o Options, needs semantics.Needs) plan {
	p := plan{own: []string{o.stateQueue()}}
	stores := slices.Clone(needs.Stores)
	for _, c := range needs.Collections {
		stores = append(stores, c.Name)
		queue, _ := NativeName(o, c.Name) // reported below
		if bound, err := o.bindingOf(c.Pattern); err != nil {
			p.badNames = errors.Join(p.badNames, err)
		} else {
			p.bindings = append(p.bindings, [2]string{queue, bound.key})
		}
	}
	for _, name := range stores {
		queue, err := NativeName(o, name)
		switch {
		case err != nil:
			p.badNames = errors.Join(p.badNames, err)
		case name.Kind == semantics.Topic || slices.Contains(p.own, o.heldQueue(queue)):
		case name.Kind == semantics.Private:
			p.own = append(p.own, queue, o.heldQueue(queue))
		default:
			p.shared, p.own = append(p.shared, queue), append(p.own, o.heldQueue(queue))
		}
	}
	return p
}

// rights are the patterns for rabbitmqctl set_permissions.
func (p plan) rights(o Options) (configure, write, read string) {
	pattern := func(parts ...string) string { return "^(" + strings.Join(parts, "|") + ")$" }
	own, exchange := regexp.QuoteMeta(o.Prefix), regexp.QuoteMeta(o.Exchange)
	write = pattern(own+".*", exchange, `amq\.default`)
	if o.Create { // a client may name any queue
		return ".*", write, ".*"
	}
	readable := []string{own + ".*", exchange}
	for _, queue := range p.shared {
		readable = append(readable, regexp.QuoteMeta(queue))
	}
	return pattern(own + `(lock|follow)\..*`), write, pattern(readable...)
}

// Describe lists what an administrator must make and grant.
func Describe(o Options, needs semantics.Needs) string {
	o = o.withDefaults()
	p := planOf(o, needs)
	var text strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Durable topic exchange", o.Exchange)
	section("Queues of clients (durable quorum queues, unless they exist)", p.shared...)
	section("Queues of the gateway (durable; x-queue-type=quorum, x-delivery-limit=-1; no policy that expires or drops messages)", p.own...)
	var bindings []string
	for _, b := range p.bindings {
		bindings = append(bindings, fmt.Sprintf("%s with the key %s", b[0], b[1]))
	}
	section("Bindings to "+o.Exchange, bindings...)
	configure, write, read := p.rights(o)
	section("Permissions of the gateway's user", "configure "+configure, "write "+write, "read "+read)
	if p.badNames != nil {
		section("Names that RabbitMQ cannot take", strings.Split(p.badNames.Error(), "\n")...)
	}
	return text.String()
}

// Provision makes the exchange, queues and bindings that are missing.
func Provision(o Options, needs semantics.Needs) error {
	o = o.withDefaults()
	p := planOf(o, needs)
	return visit(o, "provisioning", func(ctx context.Context, c *connection) error {
		err := errors.Join(p.badNames, c.ensureExchange(ctx, o.Exchange, true),
			forEach(slices.Concat(p.shared, p.own), func(queue string) error {
				_, err := c.ensureQueue(ctx, queue, true)
				return err
			}))
		return errors.Join(err, forEach(p.bindings, func(b [2]string) error {
			return c.onSpareChannel(ctx, func(ch *amqp.Channel) error { return ch.QueueBind(b[0], b[1], o.Exchange, false, nil) })
		}))
	})
}

// visit runs work on a connection of its own.
func visit(o Options, purpose string, work func(context.Context, *connection) error) error {
	d, err := newDialer(o)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), 6*max(o.Timeout, dialTimeout), errNoAnswer)
	defer cancel()
	c, err := d.dial(ctx, purpose)
	if err != nil {
		return err
	}
	defer c.shut()
	return work(ctx, c)
}

// forEach works on several items at once, since quorum queues are slow to declare.
func forEach[T any](items []T, work func(T) error) error {
	failures, slots := make([]error, len(items)), make(chan struct{}, 8)
	var working sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		working.Go(func() {
			failures[i] = work(item)
			<-slots
		})
	}
	working.Wait()
	return errors.Join(failures...)
}
