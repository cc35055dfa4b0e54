package rabbitmq

import (
	"cmp"
	"slices"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// tap is a follower's channels on one connection.
type tap struct {
	// witness holds the lease of the witness, out of reach of the other channel's
	// acknowledgements. It is nil if an alarm kept the witness from being published.
	witness, ch *amqp.Channel
	deliveries  chan amqp.Delivery
}

func isOwn(d *amqp.Delivery, kind string) bool { return d.Exchange == "" && d.Type == kind }

func openTap(c *connection, queue string, needsWitness bool) (_ *tap, err error) {
	t := &tap{deliveries: make(chan amqp.Delivery, followPrefetch)}
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	if t.witness, err = c.Channel(); err != nil {
		return nil, err
	}
	first, found, err := t.witness.Get(queue, false)
	if err != nil {
		return nil, err
	}
	if !found || !isOwn(&first, witnessType) {
		if t.close(); needsWitness {
			return nil, errMissed
		}
		t.witness = nil
	}
	if t.ch, err = c.Channel(); err != nil {
		return nil, err
	}
	if err := cmp.Or(t.ch.Tx(), t.ch.Qos(followPrefetch, 0, false)); err != nil {
		return nil, err
	}
	deliveries, err := t.ch.Consume(queue, "", false, false, false, false, nil)
	if err != nil {
		return nil, err
	}
	go func() { // it never blocks, as there is room for the whole prefetch
		defer close(t.deliveries)
		for d := range deliveries {
			t.deliveries <- d
		}
	}()
	return t, nil
}

func (t *tap) close() {
	for _, ch := range []*amqp.Channel{t.ch, t.witness} {
		if ch != nil {
			_ = ch.Close() // it fails only if the connection is gone
		}
	}
}

// pass delivers until the tap breaks or the follower is closed.
func (f *follower) pass(t *tap) {
	var batch []amqp.Delivery
	for {
		select {
		case <-f.life.Done():
			return
		case d, open := <-t.deliveries:
			if !open {
				return
			}
			batch = append(batch[:0], d)
		}
		for range len(t.deliveries) {
			batch = append(batch, <-t.deliveries)
		}
		// The consumer timeout has returned the witness, which must not be acknowledged.
		if t.witness != nil && slices.ContainsFunc(batch, func(d amqp.Delivery) bool { return isOwn(&d, witnessType) }) {
			return
		}
		f.passOn(batch)
		if cmp.Or(t.ch.Ack(batch[len(batch)-1].DeliveryTag, true), t.ch.TxCommit()) != nil {
			return
		}
		if !batch[len(batch)-1].Redelivered {
			f.unconfirmed = nil
		}
		clear(batch)
	}
}

func (f *follower) passOn(batch []amqp.Delivery) {
	var draft semantics.Draft
	var repeats map[identity]bool
	messages := make([]*semantics.Message, 0, len(batch))
	for i := range batch {
		d := &batch[i]
		if d.Exchange == "" || strings.HasPrefix(d.RoutingKey, f.backend.options.Prefix) {
			continue
		}
		m := decodePublic(d, f.binding.destination(d.RoutingKey), &draft)
		if d.Redelivered && repeats == nil {
			repeats = map[identity]bool{}
			for _, old := range f.unconfirmed {
				repeats[identityOf(old)] = true
			}
		}
		if !d.Redelivered || draft.AmbiguousID || !repeats[identityOf(m)] {
			messages = append(messages, m)
		}
	}
	f.unconfirmed = append(f.unconfirmed, messages...)
	if len(messages) > 0 && f.life.Err() == nil {
		f.deliver(messages)
	}
	for i := range batch {
		if isOwn(&batch[i], beaconType) {
			f.sight(batch[i].MessageId)
		}
	}
}

// canRecogniseUnconfirmed is false if a repeat could not be told from a twin.
func (f *follower) canRecogniseUnconfirmed() bool {
	var draft semantics.Draft
	return !slices.ContainsFunc(f.unconfirmed, func(m *semantics.Message) bool {
		m.Unpack(&draft)
		return draft.AmbiguousID
	})
}
