package amqp

import (
	"errors"
	"sync"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// writeBytes is how much is gathered for one system call.
const writeBytes = 128 << 10

// writeBuffers are lent only while there is something to write, so idle connections hold none.
var writeBuffers = sync.Pool{New: func() any { return new([writeBytes + maxFrameSize]byte) }}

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
	// lastWrite is when the client was last sent something.
	lastWrite time.Time
	err       error
}

func newWriter(c *connection) *writer {
	return &writer{
		connection: c, outbox: c.session.Outbox(), stalled: map[*channel]struct{}{}, lastWrite: time.Now(),
		renderer: message.Renderer{Audience: message.Audience{JMS: c.jms, DefaultKind: c.names.DefaultKind}},
	}
}

// run ends at a failed write. The reader still handles the frames that arrived
// before the connection broke, and then meets the same fault.
func (w *writer) run() {
	defer w.outbox.Abandon()
	c := w.connection
	var beatDue <-chan time.Time
	if c.heartBeat > 0 {
		beatDue = time.After(c.heartBeat)
	}
	for w.err == nil {
		events, ending := w.outbox.Take()
		w.write(events)
		switch {
		case len(events) > 0:
		case ending != nil:
			w.finish(ending.Err)
			return
		default:
			select {
			case <-w.outbox.Ready():
			case <-c.windowOpened:
			case <-beatDue:
				beatDue = time.After(w.beat())
			}
		}
	}
}

// beat sends a heart-beat if one is due, and says when to look again.
func (w *writer) beat() time.Duration {
	interval := w.connection.heartBeat
	if left := interval - time.Since(w.lastWrite); left > 0 {
		return left
	}
	w.out = codec.AppendHeartBeat(nil)
	w.flush()
	return interval
}

func (w *writer) write(events []semantics.Event) {
	if len(events) == 0 && len(w.stalled) == 0 {
		return
	}
	buffer := writeBuffers.Get().(*[writeBytes + maxFrameSize]byte)
	defer writeBuffers.Put(buffer)
	w.out, w.now = buffer[:0], time.Now().UnixMilli()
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
	w.flush()
	w.out = nil
}

func (w *writer) flushIfFull() {
	if len(w.out) >= writeBytes {
		w.flush()
	}
}

func (w *writer) flush() {
	if len(w.out) > 0 && w.err == nil {
		_, w.err = w.connection.conn.Socket().Write(w.out)
		w.lastWrite = time.Now()
		w.now = w.lastWrite.UnixMilli()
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
	if unsaid := errors.Is(cause, semantics.ErrShutdown) && !c.jms; !unsaid && !isLost(cause) {
		w.out = codec.AppendFrame(nil, 0, codec.CloseFrame, c.encodeError(cause))
		w.flush()
	}
}
