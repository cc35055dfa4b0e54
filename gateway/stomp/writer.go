package stomp

import (
	"bytes"
	"errors"
	"net"
	"time"

	"jmsgate/gateway/internal/inbound"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/gateway/websocket"
	"jmsgate/semantics"
)

// uncopiedBody is the size from which a body is written from where it is.
const uncopiedBody = 16 << 10

var beatBytes = []byte("\n")

// writer sends a session's events to the client.
type writer struct {
	connection *connection
	// heartBeat is the longest silence; 0 is any.
	heartBeat time.Duration
	renderer  renderer

	// webSocket is nil on other transports.
	webSocket *websocket.Conn

	// What is gathered is parts, and then out.
	parts     net.Buffers
	partBytes int
	out       []byte
}

func newWriter(c *connection) *writer {
	webSocket, _ := c.conn.Socket().(*websocket.Conn)
	return &writer{connection: c, webSocket: webSocket}
}

// run begins with CONNECTED, which is already gathered.
func (w *writer) run() {
	outbox := w.connection.session.Outbox()
	if w.flush() != nil {
		outbox.Abandon()
	} else if ending := inbound.Pump(outbox, w, w.heartBeat, nil); ending != nil {
		w.connection.logEnd(ending.Err)
		w.finish(ending)
	}
}

func (w *writer) WriteHeartBeat() error {
	w.out = beatBytes
	return w.flush()
}

func (w *writer) WriteEvents(buffer []byte, events []semantics.Event) (wrote bool, err error) {
	for len(events) > 0 {
		w.out = buffer
		n := 0
		for ; n < len(events) && w.gathered() < inbound.WriteBytes; n++ {
			w.gather(&events[n])
			w.endMessage()
		}
		wrote = wrote || w.gathered() > 0
		if err := w.flush(); err != nil {
			return false, err
		}
		w.connection.session.Outbox().Sent(events[:n])
		events = events[n:]
	}
	return wrote, nil
}

func (w *writer) gathered() int { return w.partBytes + len(w.out) }

func (w *writer) gather(event *semantics.Event) {
	version := w.connection.version
	if event.Consumer == nil {
		w.out = frame.AppendHeader(frame.AppendCommand(w.out, frame.Receipt), version, "receipt-id", event.Receipt)
		w.out = frame.AppendBody(w.out, nil)
		return
	}
	if event.Exhausted {
		w.out = appendBrowseEnd(w.out, version, event)
		return
	}
	m, ok := event.Message()
	if !ok {
		return
	}
	body := bodyOf(m)
	w.out = w.renderer.appendHeaders(w.out, style{version, w.connection.dialect}, event, m, body)
	if len(body) < uncopiedBody {
		w.out = frame.AppendBody(w.out, body)
	} else {
		w.out = append(w.out, '\n')
		w.parts, w.partBytes = append(w.parts, w.out, body), w.partBytes+len(w.out)+len(body)
		w.out = append(w.out[len(w.out):], 0, '\n')
	}
}

// endMessage gives each frame a WebSocket message of its own. Many clients read
// only one from a message, or take messages of only a few KiB.
func (w *writer) endMessage() {
	if w.webSocket == nil || len(w.out) == 0 {
		return
	}
	last := w.out
	if bytes.HasSuffix(last, []byte("\x00\n")) {
		last = last[:len(last)-1]
	}
	w.parts = append(w.parts, last)
	w.webSocket.Queue(w.parts...)
	w.parts, w.partBytes, w.out = w.parts[:0], w.partBytes+len(w.out), w.out[len(w.out):]
}

func (w *writer) flush() (err error) {
	if w.webSocket != nil {
		w.endMessage()
		err = w.webSocket.Flush()
	} else if len(w.parts) > 0 {
		w.parts = append(w.parts, w.out)
		_, err = w.parts.WriteTo(w.connection.conn.Socket())
	} else if len(w.out) > 0 {
		_, err = w.connection.conn.Socket().Write(w.out)
	}
	w.parts, w.partBytes, w.out = nil, 0, nil
	return err
}

// finish sends the ERROR, if there is one to send, and ends the output.
func (w *writer) finish(ending *semantics.Ending) {
	defer w.connection.conn.EndOutput()
	// A shutdown gets none: clients that reconnect after a closed socket give up after an ERROR.
	if errors.Is(ending.Err, semantics.ErrShutdown) {
		if w.webSocket != nil {
			w.webSocket.GoAway()
		}
		return
	}
	if ending.Err == nil || errors.Is(ending.Err, inbound.ErrLost) {
		return
	}
	version, text := w.connection.version, ending.Err.Error()
	out := frame.AppendHeader(frame.AppendCommand(nil, frame.Error), version, "message", text)
	if ending.Receipt != nil {
		out = frame.AppendHeader(out, version, "receipt-id", ending.Receipt)
	}
	if errors.Is(ending.Err, errNoCommonVersion) {
		out = frame.AppendHeader(out, version, "version", "1.0,1.1,1.2")
	}
	out = frame.AppendHeader(out, version, "content-type", "text/plain")
	out = frame.AppendIntHeader(out, "content-length", int64(len(text)))
	w.out = frame.AppendBody(out, []byte(text))
	_ = w.flush() // a client that has gone cannot be told
}
