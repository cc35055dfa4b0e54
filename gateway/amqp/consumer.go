package amqp

import (
	"errors"
	"math"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// consumer is a link on which the client receives. It is the label of its semantics.Consumer.
type consumer struct {
	*link
	inner *semantics.Consumer
	// sendsSettled is the client's wish; takesAnswers is false then, and for a browser.
	sendsSettled, takesAnswers bool
	browses, wantsTrueTo       bool
	// defaultOutcome is that of a delivery which is settled with none.
	defaultOutcome semantics.Outcome
	// sizeLimit is the client's; 0 is none.
	sizeLimit uint64
	// durableName is empty unless the link is on a durable subscription.
	durableName string
	global      bool
	// recalled says that the link came with no source.
	recalled bool

	// The connection's lock guards these.
	deliveryCount, credit uint32
	// lastTag is that of the last delivery that the writer has begun, and granted that of the last Grant.
	lastTag, granted uint64
	// drain is what the client last asked for, and draining says that it is still to be answered.
	drain, draining bool
}

// attachConsumer returns the gateway's source.
func (c *connection) attachConsumer(l *link, attach *codec.Attach) (codec.Value, error) {
	var spec semantics.ConsumerSpec
	source, err := codec.ParseTerminus(attach.Source)
	if attach.Source.IsNull() {
		spec, source, err = c.recallSource(attach)
	} else if err == nil {
		spec, err = c.readSource(l, attach, &source)
	}
	if l.address = string(source.Address); err != nil {
		return nil, err
	}
	k := &consumer{
		link: l, sendsSettled: attach.SenderMode == codec.SendSettled, sizeLimit: attach.MaxMessageSize,
		browses: spec.Browse, recalled: attach.Source.IsNull(), defaultOutcome: semantics.Failed,
		wantsTrueTo: source.Capabilities.Has(message.TrueToCapability),
	}
	if outcome, ok := outcomeOf(source.DefaultOutcome); ok {
		k.defaultOutcome = outcome
	}
	if spec.Durable {
		k.durableName, k.global = spec.Subscription, spec.Global
	}
	if k.takesAnswers = !k.sendsSettled && !spec.Browse; k.takesAnswers {
		spec.Mode = semantics.IndividualAck
	}
	spec.Credited, spec.Label = true, k
	if k.inner, err = c.session.Subscribe(spec); err != nil {
		return nil, err
	}
	l.consumer, source.Kind = k, codec.Source
	return source.Value(), nil
}

func (c *connection) closeConsumer(k *consumer) {
	c.mu.Lock()
	k.channel.unsettled.forget(k)
	c.mu.Unlock()
	c.session.Unsubscribe(k.inner)
	c.later(func(w *writer) { w.dropStalled(k) })
}

// deleteSubscription follows the closing of a link, as against its detaching. One consumer
// of several just leaves, unless it came only to unsubscribe.
func (c *connection) deleteSubscription(k *consumer) error {
	if k.durableName == "" {
		return nil
	}
	err := c.session.DeleteSubscription(k.durableName, k.global)
	if !k.recalled && errors.Is(err, semantics.ErrInUse) {
		return nil
	}
	return err
}

// grant applies a client's flow (part 2, §2.6.7). Deliveries that the writer has not yet
// begun use the new credit; if there is too little, they count as already on their way.
func (c *connection) grant(k *consumer, flow *codec.Flow) {
	c.mu.Lock()
	unseen := max(0, int64(int32(k.deliveryCount-flow.DeliveryCount)))
	k.credit = uint32(min(max(0, int64(flow.LinkCredit)-unseen), math.MaxUint32))
	through := k.lastTag + uint64(k.credit)
	repeated := k.draining && flow.Drain && k.granted == through
	k.granted, k.drain, k.draining = through, flow.Drain, flow.Drain
	c.mu.Unlock()
	if !repeated {
		c.session.Grant(k.inner, through, flow.Drain)
	}
	if flow.Echo && !flow.Drain {
		c.later(func(w *writer) { w.flowOf(k) })
	}
}

func (c *connection) stateOf(k *consumer) codec.Flow {
	c.mu.Lock()
	defer c.mu.Unlock()
	return codec.Flow{HasLink: true, Handle: k.handle, DeliveryCount: k.deliveryCount, LinkCredit: k.credit, Drain: k.drain}
}

// endDrain uses up the credit that is left. It returns false if the client has asked for something else since.
func (c *connection) endDrain(k *consumer, granted uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k.closed || !k.draining || k.granted != granted {
		return false
	}
	k.deliveryCount, k.credit, k.draining = k.deliveryCount+k.credit, 0, false
	return true
}

// beginDelivery numbers a delivery, and returns false if it is not to be sent after all.
func (c *connection) beginDelivery(k *consumer, tag uint64, sendable bool) (id uint32, send bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k.lastTag = tag; !sendable || k.dismissed || k.closed && k.takesAnswers {
		return 0, false
	}
	k.deliveryCount, k.credit = k.deliveryCount+1, max(k.credit, 1)-1
	return k.channel.unsettled.add(k, tag), true
}
