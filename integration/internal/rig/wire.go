package rig

import (
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// flushBytes bounds what a client gathers before it writes.
const flushBytes = 64 << 10

// wire is a client's connection. It reads only when asked, so a case can play a
// client that has stopped reading.
type wire struct {
	socket  net.Conn
	reader  *frame.Reader
	version frame.Version
	unsent  []byte
	closed  bool
}

// Write queues a frame, which leaves by the next Flush or read. Headers are name:value.
func (c *Client) Write(command, body string, headers ...string) {
	c.unsent = append(append(c.unsent, command...), '\n')
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		c.unsent = frame.AppendHeader(c.unsent, c.version, name, value)
	}
	c.unsent = append(append(append(c.unsent, '\n'), body...), 0)
	if len(c.unsent) > flushBytes {
		c.Flush()
	}
}

// WriteRaw writes bytes as they are.
func (c *Client) WriteRaw(text string) {
	c.t.Helper()
	c.unsent = append(c.unsent, text...)
	c.Flush()
}

// Flush writes the queued frames.
func (c *Client) Flush() {
	if len(c.unsent) == 0 {
		return
	}
	c.t.Helper()
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.gateway.Patience)) // if closed, Write says so
	if _, err := c.socket.Write(c.unsent); err != nil {
		c.t.Fatalf("writing to the gateway: %v", err)
	}
	c.unsent = c.unsent[:0]
}

func (c *Client) fill() error {
	c.Flush()
	_ = c.socket.SetReadDeadline(time.Now().Add(c.gateway.Patience)) // if closed, Fill says so
	return c.reader.Fill()
}

func (c *Client) read() (*Frame, error) {
	for {
		if f, err := c.reader.Next(); err != nil {
			return nil, err
		} else if f != nil {
			return c.adopt(f), nil
		}
		if err := c.fill(); err != nil {
			return nil, err
		}
	}
}

// Read returns the next frame of any kind. Subscriptions do not see it.
func (c *Client) Read() *Frame {
	f, err := c.read()
	if err != nil {
		c.t.Helper()
		c.t.Fatalf("reading from the gateway: %v", err)
	}
	return f
}

// ReadRaw returns the next frame as it is on the wire, up to its first NUL. It
// works only while nothing that Read has fetched is left over.
func (c *Client) ReadRaw() string {
	c.t.Helper()
	c.Flush()
	_ = c.socket.SetReadDeadline(time.Now().Add(c.gateway.Patience)) // if closed, ReadFull says so
	var text []byte
	for next := make([]byte, 1); ; text = append(text, next[0]) {
		if _, err := io.ReadFull(c.socket, next); err != nil {
			c.t.Fatalf("reading from the gateway, after %q: %v", text, err)
		}
		if next[0] == 0 {
			return strings.TrimLeft(string(text), "\n")
		}
	}
}

// readToEnd files all that comes until the gateway ends its output, and closes.
func (c *Client) readToEnd() {
	c.t.Helper()
	defer c.Close()
	for !c.closed {
		f, err := c.read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			c.t.Errorf("want an orderly close, got %v", err)
			return
		}
		c.file(f)
	}
}

// Close drops the connection without a word, and waits for nothing.
func (c *Client) Close() {
	c.closed = true
	_ = c.socket.Close() // a second Close fails, and does no harm
}

// Drop loses the connection, and returns once the gateway has dealt with that.
func (c *Client) Drop() {
	c.t.Helper()
	c.Flush()
	if err := c.socket.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
		c.t.Fatalf("closing the connection: %v", err)
	}
	c.readToEnd()
}
