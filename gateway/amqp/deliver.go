package amqp

import (
	"bytes"
	"slices"
	"sync/atomic"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// outgoing is the writer's part of a channel.
type outgoing struct {
	nextFrame uint32
	// transfer is the delivery that is under way, and rest what is left of it.
	underWay bool
	transfer codec.Transfer
	rest     message.Encoded
	// waiting are the events for which the client's window had no room, the first
	// perhaps under way. They count as unsent, so their consumers soon get no more.
	waiting []semantics.Event
	// isStalled tells the reader to wake the writer. It is set before the last look at the window.
	isStalled atomic.Bool
}

func (ch *channel) hasRoom() bool { return int32(ch.windowEnd.Load()-ch.outgoing.nextFrame) > 0 }

func consumerOf(event *semantics.Event) *consumer { return event.Consumer.Label.(*consumer) }

// offer keeps a channel's events in order, and lets other channels go on while it waits.
func (w *writer) offer(event *semantics.Event) {
	k := consumerOf(event)
	ch := k.channel
	if event.Ended != nil {
		w.dropStalled(k)
		w.dismiss(k, event.Ended)
	} else if o := &ch.outgoing; len(o.waiting) > 0 || !w.forward(event) {
		o.waiting, w.stalled[ch] = append(o.waiting, *event), struct{}{}
		o.isStalled.Store(true)
	}
}

func (w *writer) resume() {
	if len(w.stalled) == 0 {
		return
	}
	for ch := range w.stalled {
		o := &ch.outgoing
		for len(o.waiting) > 0 && w.forward(&o.waiting[0]) {
			o.waiting[0], o.waiting = semantics.Event{}, o.waiting[1:]
		}
		if len(o.waiting) == 0 {
			o.isStalled.Store(false)
			delete(w.stalled, ch)
		}
	}
}

// dropStalled comes before the detach of a consumer's link.
func (w *writer) dropStalled(k *consumer) {
	o := &k.channel.outgoing
	if o.underWay && consumerOf(&o.waiting[0]) == k {
		o.underWay, o.rest = false, message.Encoded{}
	}
	o.waiting = slices.DeleteFunc(o.waiting, func(event semantics.Event) bool { return consumerOf(&event) == k })
}

// forward returns false if the window has closed before the end of the event.
func (w *writer) forward(event *semantics.Event) bool {
	c, k := w.connection, consumerOf(event)
	ch, o := k.channel, &k.channel.outgoing
	switch {
	case event.Exhausted:
		if c.endDrain(k, event.Tag) {
			w.flowOf(k)
		}
		return true
	case !ch.hasRoom():
		return false
	case !o.underWay:
		w.begin(k, event)
	}
	for o.underWay && ch.hasRoom() {
		w.flushIfFull()
		w.appendTransfer(ch)
	}
	if o.underWay {
		o.rest[0] = bytes.Clone(o.rest[0]) // the renderer will use its memory again
		return false
	}
	if !k.dismissed { // else it was not sent
		w.gathered = append(w.gathered, *event)
	}
	return true
}

// begin puts a delivery under way, unless it is not to be sent after all.
func (w *writer) begin(k *consumer, event *semantics.Event) {
	var encoded message.Encoded
	m, readable := event.Message()
	if readable {
		w.renderer.Audience.TrueTo = k.wantsTrueTo
		encoded = w.renderer.Render(m, event.Count, w.now)
	}
	if size := uint64(encoded.Size()); k.sizeLimit > 0 && size > k.sizeLimit {
		cause := messageTooLarge.errorf("the next message has %d bytes, and the link's max-message-size is %d", size, k.sizeLimit)
		if k.sendsSettled && !k.browses {
			w.closeOver(k, cause)
		} else {
			w.dismiss(k, cause)
		}
	}
	o := &k.channel.outgoing
	if o.transfer.DeliveryID, o.underWay = w.connection.beginDelivery(k, event.Tag, readable); o.underWay {
		o.transfer.Handle, o.transfer.Settled, o.rest = k.handle, k.sendsSettled, encoded
	}
}

// dismiss detaches a consumer's link. The reader closes the consumer when the client answers.
func (w *writer) dismiss(k *consumer, cause error) {
	c := w.connection
	c.mu.Lock()
	open := !k.closed && !k.dismissed
	if open {
		k.dismissed = true
	}
	c.mu.Unlock()
	if open {
		c.conn.Log().Warn("detached a consumer", "destination", k.address, "cause", cause)
		w.out = c.appendDetach(w.out, k.link, true, cause)
	}
}

// closeOver ends the connection in place of a link whose deliveries are settled. The end of
// that link alone would count all that the writer has taken for it as delivered.
func (w *writer) closeOver(k *consumer, cause error) {
	c := w.connection
	c.mu.Lock()
	defer c.mu.Unlock()
	if !k.closed && !k.dismissed {
		k.dismissed, c.failure = true, cause
		c.conn.Interrupt()
	}
}

func (w *writer) flowOf(k *consumer) {
	if !k.dismissed {
		w.flow(k.channel, w.connection.stateOf(k))
	}
}

// appendTransfer appends the next frame of the delivery that is under way.
func (w *writer) appendTransfer(ch *channel) {
	o := &ch.outgoing
	left := o.rest.Size()
	size := min(left, w.connection.frameSize-codec.TransferRoom)
	o.transfer.More = size < left
	w.out = o.transfer.Append(w.out, ch.number, size)
	for i, part := range o.rest {
		n := min(size, len(part))
		w.out, o.rest[i], size = append(w.out, part[:n]...), part[n:], size-n
	}
	o.nextFrame++
	if o.underWay = o.transfer.More; !o.underWay {
		o.rest = message.Encoded{}
	}
}
