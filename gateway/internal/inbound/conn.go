package inbound

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"jmsgate/gateway/websocket"
	"jmsgate/semantics"
)

const (
	// farewellTimeout is how long a closing connection waits for its client to read.
	farewellTimeout = 60 * time.Second
	// lingerTimeout is how long it then goes on discarding input. Closing a socket
	// that has unread input resets it, and the client may lose the last frames.
	lingerTimeout = 5 * time.Second
)

// Conn is one client's connection. One goroutine reads it and ends with BeginClosing
// and DiscardInput. Another writes to Socket, and ends with EndOutput.
type Conn struct {
	server *Server
	// socket is raw with its layers. Deadlines and Close go straight to raw, so they never block.
	raw, socket net.Conn
	share       intakeShare
	greeted     bool
	// misdirected and refused say that the log already has why the connection ends.
	misdirected, refused bool
	// secured is nil without TLS.
	secured     *tls.ConnectionState
	inWebSocket bool
	identity    semantics.Identity

	// mu keeps the reader from setting a deadline over an interruption.
	mu          sync.Mutex
	interrupted bool
	closing     bool
}

// ErrLost is the end of a connection that leaves no one to tell.
var ErrLost = errors.New("connection lost")

// Socket is for writing, and for the client's address.
func (c *Conn) Socket() net.Conn { return c.socket }

// SetReadDeadline bounds the reads that follow. The zero time is no bound.
func (c *Conn) SetReadDeadline(deadline time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.interrupted {
		_ = c.raw.SetReadDeadline(deadline) // on a closed socket, the read says so
	}
}

// Read fails with semantics.ErrShutdown after an interruption, with
// os.ErrDeadlineExceeded at the deadline, and otherwise with ErrLost.
func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.socket.Read(p)
	if !c.greeted && n > 0 {
		c.greeted = true
		c.checkGreeting(c.server.speaks, p[:n])
	}
	switch {
	case err == nil:
		return n, nil
	case c.isInterrupted():
		return n, semantics.ErrShutdown
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, err
	case errors.Is(err, websocket.ErrProtocol):
		c.warn("closed a connection with an error", "cause", err)
		fallthrough
	default:
		return n, fmt.Errorf("%w: %w", ErrLost, err)
	}
}

// Hold records how much of an unfinished frame is buffered, and waits until more may be read.
func (c *Conn) Hold(buffered int) { c.server.intake.hold(&c.share, buffered) }

// Interrupt stops the reading of frames. Any goroutine may call it.
func (c *Conn) Interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.interrupted = true
		_ = c.raw.SetReadDeadline(time.Unix(1, 0))
	}
}

func (c *Conn) isInterrupted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.interrupted
}

// BeginClosing bounds the time that is left for the last frames.
func (c *Conn) BeginClosing() {
	c.Hold(0)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closing = true
	_ = c.raw.SetDeadline(time.Now().Add(farewellTimeout))
}

// DiscardInput returns when the client has closed its side, or has had its time to.
func (c *Conn) DiscardInput() { _, _ = io.Copy(io.Discard, c.socket) }

// EndOutput follows the last frame.
func (c *Conn) EndOutput() {
	if closeWrite(c.socket) != nil {
		c.Close()
		return
	}
	_ = closeWrite(c.raw) // a layer ends only its own stream
	_ = c.raw.SetReadDeadline(time.Now().Add(lingerTimeout))
}

func closeWrite(socket net.Conn) error {
	if half, ok := socket.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// Close ends both directions at once. Any goroutine may call it.
func (c *Conn) Close() { _ = c.raw.Close() }
