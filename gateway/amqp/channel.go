package amqp

import (
	"math"
	"sync/atomic"

	"jmsgate/gateway/amqp/codec"
)

// ownWindow leaves it to link credit and to the socket to slow a client down.
const ownWindow = math.MaxInt32

// channel is an AMQP session. The gateway answers on the client's own channel
// number, and with its own link handles.
type channel struct {
	number uint16

	// The reader owns these.
	links           map[uint32]*link
	lastLink        *link
	lastTransaction *transaction
	// transacted says that the channel has had a coordinator.
	transacted bool

	// nextIncoming numbers the client's next transfer frame, and windowEnd the first of ours that it has no room for.
	nextIncoming, windowEnd atomic.Uint32
	// The connection's lock guards unsettled.
	unsettled unsettled

	// The writer owns this.
	outgoing outgoing
}

func (c *connection) begin(f *codec.Frame) error {
	begin, err := codec.ParseBegin(f.Fields)
	switch {
	case err != nil:
		return err
	case f.Channel > maxChannel:
		return framingError.errorf("channel %d is past channel-max, which is %d", f.Channel, maxChannel)
	case int(f.Channel) >= len(c.channels):
		c.channels = append(c.channels, make([]*channel, int(f.Channel)+1-len(c.channels))...)
	case c.channels[f.Channel] != nil:
		return illegalState.errorf("channel %d already has a session", f.Channel)
	}
	ch := &channel{number: f.Channel, links: map[uint32]*link{}}
	ch.nextIncoming.Store(begin.NextOutgoingID)
	ch.setWindow(0, begin.IncomingWindow)
	c.channels[f.Channel] = ch
	c.reply(codec.AppendFrame(nil, ch.number, codec.BeginFrame,
		codec.NewFixed(codec.Ushort, uint64(ch.number)), codec.NewUint(0), codec.NewUint(ownWindow), codec.NewUint(ownWindow)))
	return nil
}

func (ch *channel) setWindow(from, size uint32) { ch.windowEnd.Store(from + min(size, math.MaxInt32)) }

// end closes the consumers first, so that what a rollback returns is not dealt to them.
func (c *connection) end(ch *channel) {
	for _, consumers := range []bool{true, false} {
		for _, l := range ch.links {
			if (l.consumer != nil) == consumers {
				_ = c.closeLink(l) // a temporary destination that is in use lasts as long as the connection
			}
		}
	}
	c.linkCount -= len(ch.links)
	c.channels[ch.number] = nil
	c.reply(codec.AppendFrame(nil, ch.number, codec.EndFrame))
}

func (ch *channel) link(handle uint32) (*link, error) {
	if ch.lastLink == nil || ch.lastLink.handle != handle {
		if ch.lastLink = ch.links[handle]; ch.lastLink == nil {
			return nil, unattachedHandle.errorf("channel %d has no link with the handle %d", ch.number, handle)
		}
	}
	return ch.lastLink, nil
}

func (c *connection) flow(ch *channel, f *codec.Frame) error {
	flow, err := codec.ParseFlow(f.Fields)
	if err != nil {
		return err
	}
	ch.setWindow(flow.NextIncomingID, flow.IncomingWindow)
	if ch.outgoing.isStalled.Load() {
		select {
		case c.windowOpened <- struct{}{}:
		default:
		}
	}
	if !flow.HasLink {
		if flow.Echo {
			c.later(func(w *writer) { w.flow(ch, codec.Flow{}) })
		}
		return nil
	}
	switch l, err := ch.link(flow.Handle); {
	case err != nil || l.closed:
		return err
	case l.consumer != nil:
		c.grant(l.consumer, &flow)
	case flow.Echo:
		c.giveCredit(l.producer)
	}
	return nil
}
