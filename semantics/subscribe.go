package semantics

import (
	"iter"
	"math"
	"slices"

	"jmsgate/semantics/selector"
)

// ConsumerSpec asks for a consumer.
type ConsumerSpec struct {
	// From may be a pattern. In it, # is any number of words, at any place.
	From Destination
	// Also are the other parts of a composite destination.
	Also []Destination
	// Bind, if set, is a topic whose messages the queue From gets from now on, for good.
	Bind     Destination
	Selector string
	Mode     AckMode
	// Prefetch bounds the unacknowledged messages. It is at least 1, and does not apply to AutoAck.
	Prefetch int
	// PrefetchBytes, unless 0, bounds them too. One message always fits.
	PrefetchBytes int64
	// Credited takes the place of Prefetch: credit comes from Grant. Such a client says which
	// deliveries its application has seen, so an orderly close counts none of the others.
	Credited bool

	// Subscription names a topic subscription that is Durable, Shared or both (§8.3).
	Subscription string
	Durable      bool
	Shared       bool
	// Global keeps the client id out of the subscription's identity.
	Global bool

	// NoLocal skips what this connection sends or, if durable, what its client id does.
	NoLocal bool
	// Exclusive has all other consumers stand by.
	Exclusive bool
	// Priority has the consumer served before lower ones, while it has credit.
	Priority int
	// Browse shows the waiting messages of a queue once, and takes none. Unless the
	// consumer is Credited, an Exhausted event follows the last.
	Browse bool

	// Label becomes the consumer's.
	Label any
}

// Subscribe opens a consumer. It gets all that is sent once Subscribe has
// returned, and deliveries begin after the next Flush.
func (s *Session) Subscribe(spec ConsumerSpec) (*Consumer, error) {
	if limit := s.broker.limits.MaxSubscriptions; len(s.consumers) >= limit {
		return nil, errorOf(ErrLimit, "too many subscriptions: the limit is %d for a connection", limit)
	}
	wanted, err := parseSelector(spec.Selector)
	if err != nil {
		return nil, err
	}
	s.busy.Store(true)
	if err := s.access().checkSubscribe(spec); err != nil {
		return nil, err
	}
	c := s.newConsumer(spec)
	if len(spec.Also) > 0 || spansQueues(spec.From) {
		err = s.attachBundle(c, spec, wanted)
	} else {
		err = s.attach(c, spec, wanted)
	}
	if err != nil {
		return nil, err
	}
	s.keepConsumer(c, spec.sources())
	w := s.currentWork()
	w.starting = append(w.starting, c)
	return c, nil
}

func (s *Session) newConsumer(spec ConsumerSpec) *Consumer {
	s.lastSerial++
	c := &Consumer{Label: spec.Label, terms: s.termsOf(spec), serial: s.lastSerial, granted: math.MaxUint64}
	if spec.Credited {
		c.granted = 0
	}
	return c
}

func (s *Session) termsOf(spec ConsumerSpec) terms {
	t := terms{
		session: s, mode: spec.Mode, prefetch: spec.Prefetch, prefetchBytes: spec.PrefetchBytes,
		credited: spec.Credited, exclusive: spec.Exclusive, priority: spec.Priority,
	}
	if spec.Credited {
		t.prefetch = math.MaxInt32
	}
	if spec.Browse {
		t.mode, t.exclusive = AutoAck, false
	}
	if t.exclusive {
		t.since = s.broker.stamps.next()
	}
	if spec.NoLocal {
		t.ownIDs = s.ids.prefix()
	}
	return t
}

func parseSelector(text string) (*filter, error) {
	wanted, err := selector.Parse(text)
	if err != nil {
		return nil, errorOf(ErrInvalid, "%w", err)
	}
	return wanted, nil
}

func (s *Session) attachBundle(c *Consumer, spec ConsumerSpec, wanted *filter) (err error) {
	if spec.Durable || spec.Shared || spec.Browse {
		return errorOf(ErrInvalid, "a browser, or a durable or shared subscription, takes one destination: no composite, and no wildcard over queues")
	}
	c.bundle = newBundle(c)
	c.supply = c.bundle
	for _, from := range append([]Destination{spec.From}, spec.Also...) {
		if spec.From = from; spansQueues(from) {
			err = s.broker.watchQueues(c.bundle, from, wanted)
		} else if part := c.bundle.newPart(from); part != nil {
			if err = s.attach(part, spec, wanted); err == nil {
				c.bundle.add(part)
			}
		}
		if err != nil {
			s.closeConsumer(c, parting{})
			return err
		}
	}
	return nil
}

// attach gives a consumer its one queue or subscription.
func (s *Session) attach(c *Consumer, spec ConsumerSpec, wanted *filter) (err error) {
	b, from := s.broker, spec.From
	if from.Kind.IsTemporary() {
		c.temporary, err = s.ownTemporary(from)
	} else {
		err = b.settings.Load().declared.check(widened(from))
	}
	if err != nil {
		return err
	}
	if spec.Durable {
		s.awaitOwners() // it may replace the subscription
	}
	if spec.Browse || spec.Durable || len(b.topicBackendsUnder(widened(from))) > 0 {
		s.catchUp()
	}
	switch {
	case from.Kind == Queue:
		err = s.consumeQueue(c, spec, wanted)
	case from.Kind == TempQueue && spec.Browse:
		err = c.temporary.queue.attach(c, wanted, &browse{finished: true})
	case from.Kind == TempQueue:
		err = c.temporary.queue.attach(c, wanted, nil)
	case spec.Browse:
		err = errorOf(ErrInvalid, "cannot browse %s: only a queue holds messages", from)
	default:
		c.ownIDs = nil // a subscription filters on entry
		err = b.subscriptions.join(c, spec, wanted)
	}
	if err != nil {
		return err
	}
	if c.temporary != nil {
		c.temporary.consumers++
	}
	if c.needsReader() {
		s.buffered[c.queue]++
	}
	return nil
}

func (s *Session) consumeQueue(c *Consumer, spec ConsumerSpec, wanted *filter) error {
	name, topic := spec.From, spec.Bind
	if queue, virtual, ok := virtualTopicOf(name); ok {
		name, topic = queue, virtual
	} else if topic != (Destination{}) {
		if err := s.broker.settings.Load().declared.check(topic); err != nil {
			return err
		}
	}
	if topic != (Destination{}) {
		s.catchUp()
		if err := s.broker.subscriptions.bind(name, topic); err != nil {
			return err
		}
	}
	return s.broker.attachToQueue(c, name, wanted, spec.Browse)
}

func (b *Broker) attachToQueue(c *Consumer, name Destination, wanted *filter, browsing bool) error {
	spec := ConsumerSpec{From: name, Selector: wanted.String(), Browse: browsing}
	return b.attachAnywhere(c, spec, &target{backend: b.backendOf(name), name: name}, func() error { return b.attachHere(c, name, wanted, browsing) })
}

func (b *Broker) attachHere(c *Consumer, name Destination, wanted *filter, browsing bool) error {
	s, err := b.queue(name)
	if err != nil {
		return err
	}
	defer s.pins.unpin()
	return s.use(func(q *queue) (err error) {
		var showing *browse
		if browsing {
			if showing, err = s.newBrowse(); err != nil {
				return err
			}
		}
		return q.attach(c, wanted, showing)
	})
}

func (s *Session) subscriptionKey(name string, durable, global bool) subscriptionKey {
	if global {
		return subscriptionKey{name: name, durable: durable}
	}
	return subscriptionKey{clientID: s.clientID, name: name, durable: durable}
}

// DeleteSubscription deletes a durable subscription and its backlog (§8.3.3).
func (s *Session) DeleteSubscription(name string, global bool) error {
	s.awaitOwners()
	s.catchUp()
	return s.broker.subscriptions.deleteAnywhere(s.identity, s.subscriptionKey(name, true, global))
}

// Subscription describes a durable subscription.
func (s *Session) Subscription(name string, global bool) (ConsumerSpec, error) {
	return s.broker.subscriptions.describe(s.access(), s.subscriptionKey(name, true, global))
}

// Consumer returns the consumer with that serial, if it can still be answered.
func (s *Session) Consumer(serial uint64) *Consumer {
	if c := s.consumers[serial]; c != nil {
		return c
	}
	if at := slices.IndexFunc(s.departed, func(c *Consumer) bool { return c.serial == serial }); at >= 0 {
		return s.departed[at]
	}
	return nil
}

// Consumers yields the consumers that can be answered, the open ones first.
func (s *Session) Consumers() iter.Seq[*Consumer] {
	return func(yield func(*Consumer) bool) {
		for _, c := range s.consumers {
			if !yield(c) {
				return
			}
		}
		for _, c := range slices.Backward(s.departed) {
			if !yield(c) {
				return
			}
		}
	}
}
