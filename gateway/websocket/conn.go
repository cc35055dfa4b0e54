// Package websocket carries STOMP over WebSocket, for server and client. Its Conn
// behaves as a TCP connection does: a deadline ends only the call that meets it, one
// read brings all that has arrived, many messages leave in one write, and each
// direction ends by itself.
//
// The library does the framing, but never touches the socket, since it would close
// it at a deadline and make a system call for each message. It reads from a decoder
// and writes to an outbox.
package websocket

import (
	"bytes"
	"context"
	"net"
	"unicode/utf8"

	"github.com/coder/websocket"

	"jmsgate/gateway/stomp/frame"
)

// subprotocols are in order of preference. A client may also name none.
var subprotocols = []string{"v12.stomp", "v11.stomp", "v10.stomp", "stomp"}

// fragmentBytes bounds how much of a large message is copied at a time.
const fragmentBytes = 256 << 10

// Conn is a WebSocket. One goroutine may read while another writes.
type Conn struct {
	net.Conn
	framer *websocket.Conn
	in     decoder
	out    outbox
	// err is that of the first write that failed.
	err error
}

// wire is what the library has in place of the socket.
type wire struct{ *Conn }

func (w wire) Read(p []byte) (int, error)  { return w.in.supply(p) }
func (w wire) Write(p []byte) (int, error) { return w.out.add(p) }
func (w wire) Close() error                { return nil }

func newConn(socket net.Conn) *Conn { return &Conn{Conn: socket, out: outbox{socket: socket}} }

// start follows the handshake, which may have read some bytes too many.
func (c *Conn) start(framer *websocket.Conn, early []byte) {
	c.framer, c.in.framer = framer, framer
	framer.SetReadLimit(-1) // no message is kept whole, and STOMP has its own limits
	c.decode(early)
}

// Read returns the payloads of all messages as one stream. It returns 0 when bytes
// came that had none, or too little to pass on yet.
func (c *Conn) Read(p []byte) (int, error) {
	if n, err := c.in.take(p); n > 0 || err != nil {
		return n, err
	}
	n, err := c.Conn.Read(p)
	if n == 0 {
		return 0, err
	}
	c.decode(p[:n])
	return c.in.take(p)
}

func (c *Conn) decode(raw []byte) {
	if ended := c.in.decode(raw); ended {
		c.out.flushLast() // the answer to the peer's close frame, or to its mistake
	} else if c.out.owesPong() {
		// Reading must not wait for the peer to read.
		go c.out.flush() // the next write fails too
	}
}

// Write sends whole STOMP frames, each as a message of its own.
func (c *Conn) Write(p []byte) (int, error) {
	for one := range frame.Split(p) {
		c.Queue(one)
	}
	if err := c.Flush(); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Queue adds the message that the parts make up: text if each is UTF-8, else binary.
// A large one is written as it is added.
func (c *Conn) Queue(parts ...[]byte) {
	kind, size := websocket.MessageText, 0
	for _, part := range parts {
		size += len(part)
		if !utf8.Valid(part) {
			kind = websocket.MessageBinary
		}
	}
	switch {
	case c.err != nil:
	case size > fragmentBytes:
		c.err = c.queueFragments(kind, parts)
	case len(parts) == 1:
		c.err = c.framer.Write(context.Background(), kind, parts[0])
	default:
		joined := buffers.Get().(*bytes.Buffer)
		defer giveBack(joined)
		for _, part := range parts {
			joined.Write(part)
		}
		c.err = c.framer.Write(context.Background(), kind, joined.Bytes())
	}
}

func (c *Conn) queueFragments(kind websocket.MessageType, parts [][]byte) error {
	message, err := c.framer.Writer(context.Background(), kind)
	if err != nil {
		return err
	}
	for _, part := range parts {
		for ; len(part) > fragmentBytes; part = part[fragmentBytes:] {
			if _, err := message.Write(part[:fragmentBytes]); err != nil {
				return err
			}
			if err := c.out.flush(); err != nil {
				return err
			}
		}
		if _, err := message.Write(part); err != nil {
			return err
		}
	}
	return message.Close()
}

// Flush writes the queued messages. After one failure, every later call fails too.
func (c *Conn) Flush() error {
	if c.err == nil {
		c.err = c.out.flush()
	}
	return c.err
}

// GoAway makes the close frame say that the server is stopping. CloseWrite must follow.
func (c *Conn) GoAway() { c.out.end(websocket.StatusGoingAway) }

// CloseWrite sends the close frame. Reading goes on until the peer's.
func (c *Conn) CloseWrite() error {
	c.out.end(websocket.StatusNormalClosure)
	err := c.Flush()
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && err == nil {
		return half.CloseWrite()
	}
	return err
}

// Close may be called from any goroutine.
func (c *Conn) Close() error {
	err := c.Conn.Close()
	c.in.close()
	_ = c.framer.CloseNow() // it has only memory to give back
	return err
}
