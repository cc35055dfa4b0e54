package amqp

import (
	"errors"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/semantics"
)

// writer sends a session's events to the client.
type writer struct {
	connection *connection
	outbox     *semantics.Outbox
	renderer   message.Renderer
	// stalled are the channels that wait for the client's window.
	stalled map[*channel]struct{}

	out []byte
	// gathered are the deliveries that end in out.
	gathered []semantics.Event
	now      int64
	wrote    bool
	err      error
}

func newWriter(c *connection) *writer {
	return &writer{
		connection: c, outbox: c.session.Outbox(), stalled: map[*channel]struct{}{},
		renderer: message.Renderer{Audience: message.Audience{JMS: c.jms, DefaultKind: c.names.DefaultKind}},
	}
}

func (w *writer) run() {
	if ending := inbound.Pump(w.outbox, w, w.connection.heartBeat, w.connection.windowOpened); ending != nil {
		w.finish(ending.Err)
	}
}

func (w *writer) WriteHeartBeat() error {
	w.out = codec.AppendHeartBeat(nil)
	w.flush()
	return w.err
}

func (w *writer) WriteEvents(buffer []byte, events []semantics.Event) (wrote bool, err error) {
	w.out, w.wrote, w.now = buffer, false, time.Now().UnixMilli()
	w.resume()
	for i := 0; i < len(events) && w.err == nil; i++ {
		switch event := &events[i]; {
		case event.Consumer != nil:
			w.offer(event)
		case len(event.Receipt) == len(errandMark):
			w.connection.nextErrand()(w)
		default:
			w.out = append(w.out, event.Receipt...)
		}
		w.flushIfFull()
	}
	w.resume() // a window may have opened before the reader knew of the stall
	w.flush()
	w.out = nil
	return w.wrote, w.err
}

func (w *writer) flushIfFull() {
	if len(w.out) >= inbound.WriteBytes {
		w.flush()
	}
}

func (w *writer) flush() {
	if len(w.out) > 0 && w.err == nil {
		_, w.err = w.connection.conn.Socket().Write(w.out)
		w.wrote, w.now = true, time.Now().UnixMilli()
	}
	if w.err == nil {
		w.outbox.Sent(w.gathered)
	}
	clear(w.gathered)
	w.out, w.gathered = w.out[:0], w.gathered[:0]
}

// flow adds the state of the channel to that of a link, if any.
func (w *writer) flow(ch *channel, flow codec.Flow) {
	flow.NextIncomingID, flow.IncomingWindow = ch.nextIncoming.Load(), ownWindow
	flow.NextOutgoingID, flow.OutgoingWindow = ch.outgoing.nextFrame, ownWindow
	w.out = flow.Append(w.out, ch.number)
}

// finish sends close, unless no one is left to tell, and ends the output.
func (w *writer) finish(cause error) {
	c := w.connection
	defer c.conn.EndOutput()
	c.conn.LogEnd(cause)
	// Proton reconnects when its socket ends, and hangs if close has said that the gateway is stopping.
	if unsaid := errors.Is(cause, semantics.ErrShutdown) && !c.jms; !unsaid && !errors.Is(cause, inbound.ErrLost) {
		w.out = codec.AppendFrame(nil, 0, codec.CloseFrame, c.encodeError(cause))
		w.flush()
	}
}
