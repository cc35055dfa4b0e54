package semantics

import (
	"iter"
	"slices"

	"jmsgate/semantics/selector"
)

// A session keeps so many closed consumers, and so many of their deliveries, for late answers.
const (
	maxDeparted           = 1024
	maxDepartedDeliveries = 32_768
)

// ConsumerSpec asks for a consumer.
type ConsumerSpec struct {
	// From may be a pattern if it is a topic.
	From     Destination
	Selector string
	Mode     AckMode
	// Prefetch bounds the unacknowledged messages. It is at least 1, and does not apply to AutoAck.
	Prefetch int

	// Subscription names a topic subscription that is Durable, Shared or both (§8.3).
	Subscription string
	Durable      bool
	Shared       bool

	// Label becomes the consumer's.
	Label any
}

// Subscribe opens a consumer. It gets all that is sent once Subscribe has
// returned, and deliveries begin after the next Flush.
func (s *Session) Subscribe(spec ConsumerSpec) (*Consumer, error) {
	b := s.broker
	if limit := b.limits.MaxSubscriptions; len(s.consumers) >= limit {
		return nil, errorOf(ErrLimit, "too many subscriptions: the limit is %d for a connection", limit)
	}
	if err := b.declared.check(spec.From); err != nil {
		return nil, err
	}
	wanted, err := parseSelector(spec.Selector)
	if err != nil {
		return nil, err
	}
	s.lastSerial++
	c := &Consumer{Label: spec.Label, session: s, serial: s.lastSerial, mode: spec.Mode, prefetch: spec.Prefetch}
	if spec.From.Kind == Topic {
		if spec.Durable || len(b.topicBackendsUnder(spec.From)) > 0 {
			s.catchUp()
		}
		err = b.subscriptions.join(c, spec, wanted)
	} else {
		err = b.consumeQueue(c, spec.From, wanted)
	}
	if err != nil {
		return nil, err
	}
	s.consumers[c.serial] = c
	if c.queue.buffer != nil && c.mode != AutoAck {
		s.buffered[c.queue]++
	}
	w := s.currentWork()
	w.starting = append(w.starting, c)
	return c, nil
}

func parseSelector(text string) (*filter, error) {
	wanted, err := selector.Parse(text)
	if err != nil {
		return nil, errorOf(ErrInvalid, "%w", err)
	}
	return wanted, nil
}

func (b *Broker) consumeQueue(c *Consumer, name Destination, wanted *filter) error {
	if name.IsPattern() {
		return errorOf(ErrInvalid, "cannot consume from %s: only topics take wildcards", name)
	}
	q, err := b.queue(name)
	if err != nil {
		return err
	}
	defer q.pins.unpin()
	return q.attach(c, wanted)
}

// Unsubscribe closes a consumer. Its unacknowledged messages go back to the queue
// without blame. No delivery to it follows a later receipt.
func (s *Session) Unsubscribe(c *Consumer) {
	s.closeConsumer(c, false, true)
	for len(s.departed) > maxDeparted || len(s.departed) > 1 && s.departedDeliveries > maxDepartedDeliveries {
		s.departedDeliveries -= s.departed[0].returned
		s.departed[0].release()
		s.departed = slices.Delete(s.departed, 0, 1)
	}
}

func (s *Session) closeConsumer(c *Consumer, blame, flushing bool) {
	if dead := c.close(blame, flushing); dead != nil {
		s.bury([]*deadLetter{dead})
	}
	if c.lastTag > 0 {
		s.relyOn(c.queue)
	}
	if c.subscription != nil {
		s.broker.subscriptions.leave(c.subscription)
	}
	if c.queue.buffer != nil && c.mode != AutoAck {
		if s.buffered[c.queue]--; s.buffered[c.queue] == 0 {
			delete(s.buffered, c.queue)
		}
	}
	delete(s.consumers, c.serial)
	if c.returned > 0 {
		s.departed, s.departedDeliveries = append(s.departed, c), s.departedDeliveries+c.returned
	}
}

// DeleteSubscription deletes a durable subscription and its backlog (§8.3.3).
func (s *Session) DeleteSubscription(name string) error {
	s.catchUp()
	return s.broker.subscriptions.delete(subscriptionKey{s.clientID, name, true})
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
