package amqp

import (
	"cmp"
	"fmt"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// linksPerSubscription sizes the limit on links by that on subscriptions. It leaves room
// for as many producers and temporary destinations.
const linksPerSubscription = 3

const loggedRefusals = 16

// link has a producer or a consumer, unless it was refused.
type link struct {
	channel *channel
	handle  uint32
	// address is as the client wrote it, for the log.
	address  string
	producer *producer
	consumer *consumer
	// temporary is the dynamic node that ends with the link, if any.
	temporary semantics.Destination
	// A closed link stays only until the client answers its detach. The reader
	// sets this under the connection's lock.
	closed bool
	// dismissed says that the writer has detached the link. It sets this under the
	// same lock, and never once the link is closed.
	dismissed bool
}

// kindCapabilities name message.Kinds in a terminus.
var kindCapabilities = [len(message.Kinds)]string{"queue", "topic", "temporary-queue", "temporary-topic"}

// statedKind is 0 if the terminus has no capability that names one.
func statedKind(t *codec.Terminus) semantics.Kind {
	for i, capability := range kindCapabilities {
		if t.Capabilities.Has(capability) {
			return message.Kinds[i]
		}
	}
	return 0
}

func (c *connection) attach(ch *channel, f *codec.Frame) error {
	attach, err := codec.ParseAttach(f.Fields)
	switch limit := linksPerSubscription * c.server.broker.Limits().MaxSubscriptions; {
	case err != nil:
		return err
	case ch.links[attach.Handle] != nil:
		return handleInUse.errorf("channel %d already has a link with the handle %d", ch.number, attach.Handle)
	case c.linkCount >= limit:
		return limitExceeded.errorf("too many links: the limit is %d for a connection", limit)
	}
	l := &link{channel: ch, handle: attach.Handle}
	ch.links[l.handle] = l
	c.linkCount++

	// The gateway's own terminus is null if it refuses the link (part 2, §2.6.3).
	var refusal error
	var deliveryCount, sizeLimit codec.Value
	if attach.Receiver {
		attach.Source, refusal = c.attachConsumer(l, &attach)
		deliveryCount = codec.NewUint(0)
	} else {
		attach.Target, refusal = c.attachProducer(l, &attach)
		sizeLimit = codec.AppendUlong(nil, uint64(c.maxMessageSize()))
	}
	answer := codec.AppendFrame(nil, ch.number, codec.AttachFrame,
		codec.AppendString(nil, attach.Name), codec.NewUint(l.handle), codec.NewBool(!attach.Receiver),
		codec.NewFixed(codec.Ubyte, uint64(attach.SenderMode)), codec.NewFixed(codec.Ubyte, uint64(attach.ReceiverMode)),
		attach.Source, attach.Target, nil, nil, deliveryCount, sizeLimit)
	if len(answer) > c.frameSize {
		return frameSizeTooSmall.errorf("the answer to an attach has %d bytes, and a frame may have %d", len(answer), c.frameSize)
	}
	c.reply(answer)
	if refusal != nil {
		c.failLink(l, refusal)
	} else if l.producer != nil {
		c.giveCredit(l.producer)
	}
	return nil
}

// makeDynamic makes the node that a dynamic terminus asks for, and gives the terminus its address.
func (c *connection) makeDynamic(l *link, t *codec.Terminus) (err error) {
	kind := semantics.TempQueue
	if stated := statedKind(t); stated == semantics.TempTopic || stated == semantics.Topic {
		kind = semantics.TempTopic
	}
	l.temporary, err = c.session.NewTemporary(kind)
	t.Address = message.Address(l.temporary)
	return err
}

// failLink detaches a link against the client's wish.
func (c *connection) failLink(l *link, cause error) {
	c.logRefusal("detached a link with an error", l.address, cause)
	_ = c.closeLink(l) // the cause says more
	c.replyDetach(l, true, cause)
}

// logRefusal tells of fewer and fewer, since the connection goes on and may bring any number.
func (c *connection) logRefusal(what, address string, cause error) {
	if c.refusals++; c.refusals <= loggedRefusals || c.refusals&(c.refusals-1) == 0 {
		c.conn.Log().Warn(what, "destination", fmt.Sprintf("%.*s", semantics.MaxNameLength, address), "cause", cause, "count_on_connection", c.refusals)
	}
}

func (c *connection) replyDetach(l *link, closed bool, err error) {
	if !l.dismissed {
		c.reply(c.appendDetach(nil, l, closed, err))
	}
}

func (c *connection) appendDetach(dst []byte, l *link, closed bool, err error) []byte {
	return codec.AppendFrame(dst, l.channel.number, codec.DetachFrame, codec.NewUint(l.handle), codec.NewBool(closed), c.encodeError(err))
}

func (c *connection) detach(ch *channel, f *codec.Frame) error {
	detach, err := codec.ParseDetach(f.Fields)
	if err != nil {
		return err
	}
	l, err := ch.link(detach.Handle)
	if err != nil {
		return err
	}
	delete(ch.links, l.handle)
	ch.lastLink, c.linkCount = nil, c.linkCount-1
	if l.closed {
		return nil
	}
	err = c.closeLink(l)
	// A link that either side closes over an error is no reason to drop a backlog.
	if l.consumer != nil && detach.Closed && detach.Error.IsNull() && !l.dismissed {
		err = cmp.Or(err, c.deleteSubscription(l.consumer))
	}
	c.replyDetach(l, detach.Closed, err)
	return nil
}

// closeLink fails only to delete the link's temporary destination.
func (c *connection) closeLink(l *link) error {
	if l.closed {
		return nil
	}
	c.mu.Lock()
	l.closed = true
	c.mu.Unlock()
	switch {
	case l.consumer != nil:
		c.closeConsumer(l.consumer)
	case l.producer != nil:
		c.closeProducer(l.producer)
	}
	if l.temporary.Kind == 0 {
		return nil
	}
	return c.session.DeleteTemporary(l.temporary)
}
