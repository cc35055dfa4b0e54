// Package client is a small STOMP 1.0, 1.1 and 1.2 client for any server.
//
// Writing is pipelined: Send, Subscribe, Ack and the like only add a frame to a
// buffer, and Flush writes the buffer. Any goroutine may write. One goroutine at
// a time may read, through Read, Next, Fill, AwaitReceipt or Disconnect.
package client

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"jmsgate/gateway/stomp/frame"
)

// Header is a header to send.
type Header struct{ Name, Value string }

// Conn is a connection that has been answered with CONNECTED.
type Conn struct {
	socket    net.Conn
	reader    *frame.Reader
	version   frame.Version
	connected *frame.Frame
	receipts  atomic.Uint64

	// pendingMu is never held across I/O, so that the reader can queue an ACK
	// while another goroutine's Flush waits for the server.
	pendingMu sync.Mutex
	pending   []byte
	flushMu   sync.Mutex // taken before pendingMu
	spare     []byte
	writeErr  error

	pulse     pulse
	closeOnce sync.Once
	closed    chan struct{}
	heartbeat sync.WaitGroup
}

// Version returns the negotiated version.
func (c *Conn) Version() frame.Version { return c.version }

// Connected returns the server's CONNECTED frame. It stays valid.
func (c *Conn) Connected() *frame.Frame { return c.connected }

// Server returns the name and version that the server gave, if any.
func (c *Conn) Server() string { return string(c.connected.Get("server")) }

// Close drops the connection without a DISCONNECT, and with it whatever was not
// flushed. It unblocks reads and flushes, and may be called more than once.
func (c *Conn) Close() error {
	var err error
	c.closeOnce.Do(func() {
		close(c.closed)
		err = c.socket.Close()
	})
	c.heartbeat.Wait()
	if errors.Is(err, net.ErrClosed) { // by the watch on the server's heart-beats
		return nil
	}
	return err
}
