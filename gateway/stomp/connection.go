package stomp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

const (
	// farewellTimeout is how long a closing connection waits for its client to read.
	farewellTimeout = 60 * time.Second
	// lingerTimeout is how long it then goes on discarding input. Closing a socket
	// that has unread input resets it, and the client may lose the last frames.
	lingerTimeout = 5 * time.Second
)

// errDisconnect ends the reading of frames when the client has said DISCONNECT.
var errDisconnect = errors.New("disconnected")

// connection is one client. Its goroutine reads frames, and a writer sends them.
type connection struct {
	server  *Server
	socket  net.Conn
	reader  *frame.Reader
	version frame.Version
	session *semantics.Session
	// silence is how long the client may send nothing; 0 is for ever.
	silence time.Duration

	// mu keeps the reader from setting a deadline over an interruption.
	mu          sync.Mutex
	interrupted bool
	closing     bool

	subscriptions map[string]*subscription
	transactions  map[string]*semantics.Transaction
	sender        sender
	share         intakeShare
	// quiet keeps the end of the connection out of the log.
	quiet bool
	// receipt is that of the frame that ended the connection.
	receipt []byte
}

func newConnection(server *Server, socket net.Conn) *connection {
	return &connection{
		server: server, socket: socket, reader: frame.NewReader(socket, frame.Limits{MaxBody: maxConnectBody}),
		subscriptions: map[string]*subscription{}, transactions: map[string]*semantics.Transaction{},
	}
}

func (c *connection) serve() {
	w := &writer{connection: c}
	var writing sync.WaitGroup
	defer writing.Wait()
	if err := c.connect(w); err != nil {
		c.logEnd(err)
		c.beginClosing()
		writing.Go(func() { w.finish(&semantics.Ending{Err: err, Receipt: c.receipt}) })
		c.discardInput()
		return
	}
	writing.Go(w.run)

	err := c.readFrames()
	c.server.intake.hold(&c.share, 0)
	c.reader = nil // its buffer may be large, and closing may take long
	c.beginClosing()
	if errors.Is(err, errDisconnect) {
		c.session.Disconnect(c.receipt)
	} else {
		c.session.Close(semantics.Ending{Err: err, Receipt: c.receipt})
	}
	c.discardInput()
}

// readFrames handles all that each read brings, and hands it in as one batch.
func (c *connection) readFrames() error {
	for {
		for {
			f, err := c.reader.Next()
			if syntax, ok := errors.AsType[*frame.SyntaxError](err); ok && syntax.Receipt != "" {
				c.receipt = []byte(syntax.Receipt)
			}
			if err != nil {
				return err
			}
			if f == nil {
				break
			}
			receipt := f.Get("receipt")
			if err := c.handle(f); err != nil {
				c.receipt = bytes.Clone(receipt)
				return err
			}
			if receipt != nil {
				c.session.Confirm(receipt)
			}
		}
		c.session.Flush()
		c.server.intake.hold(&c.share, c.reader.Buffered())
		var deadline time.Time
		if c.silence > 0 {
			deadline = time.Now().Add(c.silence)
		}
		if err := c.fill(deadline); errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("no heart-beat or frame for %s", c.silence)
		} else if err != nil {
			return err
		}
	}
}

func (c *connection) handle(f *frame.Frame) error {
	switch f.Command {
	case frame.Send:
		return c.send(f)
	case frame.Ack, frame.Nack:
		return c.answer(f)
	case frame.Subscribe:
		return c.subscribe(f)
	case frame.Unsubscribe:
		return c.unsubscribe(f)
	case frame.Begin:
		return c.begin(f)
	case frame.Commit, frame.Abort:
		return c.conclude(f)
	case frame.Disconnect:
		return errDisconnect
	case frame.Connect, frame.Stomp:
		return errors.New("already connected")
	default:
		return fmt.Errorf("a client may not send %s", f.Command)
	}
}

// lostError is the end of a connection that leaves no one to tell.
type lostError struct{ cause error }

func (e lostError) Error() string { return "connection lost: " + e.cause.Error() }

// fill reads once. After an interruption it returns ErrShutdown; if it was the
// session that failed, that cause is reported instead.
func (c *connection) fill(deadline time.Time) error {
	c.mu.Lock()
	if !c.interrupted {
		_ = c.socket.SetReadDeadline(deadline) // on a closed socket, the read says so
	}
	c.mu.Unlock()
	err := c.reader.Fill()
	if err == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.interrupted:
		return semantics.ErrShutdown
	case errors.Is(err, os.ErrDeadlineExceeded):
		return err
	default:
		return lostError{err}
	}
}

// interrupt stops the reading of frames.
func (c *connection) interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.interrupted = true
		_ = c.socket.SetReadDeadline(time.Unix(1, 0))
	}
}

func (c *connection) beginClosing() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closing = true
	_ = c.socket.SetDeadline(time.Now().Add(farewellTimeout))
}

func (c *connection) discardInput() { _, _ = io.Copy(io.Discard, c.socket) }

// endOutput follows the last frame.
func (c *connection) endOutput() {
	if socket, ok := c.socket.(interface{ CloseWrite() error }); ok && socket.CloseWrite() == nil {
		_ = c.socket.SetReadDeadline(time.Now().Add(lingerTimeout))
	} else {
		c.closeSocket()
	}
}

func (c *connection) closeSocket() { _ = c.socket.Close() }

func (c *connection) logEnd(err error) {
	if _, lost := errors.AsType[lostError](err); err != nil && !lost && !c.quiet && !errors.Is(err, semantics.ErrShutdown) {
		c.server.log.Warn("closed a connection with an error", "client", c.socket.RemoteAddr().String(), "cause", err)
	}
}
