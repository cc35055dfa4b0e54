package stomp

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// idleAfter is how long a silent connection keeps the buffer of a busy one.
const idleAfter = time.Second

// errDisconnect ends the reading of frames when the client has said DISCONNECT.
var errDisconnect = errors.New("disconnected")

// connection is one client. Its goroutine reads frames, and a writer sends them.
type connection struct {
	server  *Server
	conn    *inbound.Conn
	dialect *dialect.Dialect
	reader  *frame.Reader
	version frame.Version
	session *semantics.Session
	// silence is how long the client may send nothing; 0 is for ever.
	silence time.Duration

	subscriptions map[string]*subscription
	transactions  map[string]*semantics.Transaction
	temporaries   temporaries
	sender        sender
	// receipt and destination are those of the frame that ended the connection.
	receipt     []byte
	destination string
}

func newConnection(server *Server, conn *inbound.Conn, spoken *dialect.Dialect) *connection {
	return &connection{
		server: server, conn: conn, dialect: spoken, reader: frame.NewReader(conn, frame.Limits{MaxBody: maxConnectBody}),
		subscriptions: map[string]*subscription{}, transactions: map[string]*semantics.Transaction{},
	}
}

func (c *connection) serve() {
	w := newWriter(c)
	var writing sync.WaitGroup
	defer writing.Wait()
	if err := c.connect(w); err != nil {
		c.logEnd(err)
		c.conn.BeginClosing()
		writing.Go(func() { w.finish(&semantics.Ending{Err: err, Receipt: c.receipt}) })
		c.conn.DiscardInput()
		return
	}
	writing.Go(w.run)

	err := c.readFrames()
	c.reader = nil // its buffer may be large, and closing may take long
	c.conn.BeginClosing()
	if errors.Is(err, errDisconnect) {
		c.session.Disconnect(c.receipt)
	} else {
		c.session.Close(semantics.Ending{Err: err, Receipt: c.receipt})
	}
	c.conn.DiscardInput()
}

// readFrames hands in all that each read brings as one batch. An idle connection
// waits in here, and the runtime halves its stack only while little of it is in use.
func (c *connection) readFrames() error {
	for waited := time.Duration(0); ; {
		if err := c.handleBuffered(); err != nil {
			return err
		}
		c.session.Flush()
		c.conn.Hold(c.reader.Buffered())
		wait := max(c.silence-waited, 0)
		if c.reader.Grown() && (wait == 0 || wait > idleAfter) {
			wait = idleAfter
		}
		c.limitWait(wait)
		if err := c.reader.Fill(); err == nil {
			waited = 0
		} else if waited += wait; !c.wentIdle(err, waited) {
			return c.explainSilence(err)
		}
	}
}

// limitWait bounds the next read, unless wait is 0.
func (c *connection) limitWait(wait time.Duration) {
	var deadline time.Time
	if wait > 0 {
		deadline = time.Now().Add(wait)
	}
	c.conn.SetReadDeadline(deadline)
}

// wentIdle says whether a read failed only for the sake of shrinking the buffer, and shrinks it.
func (c *connection) wentIdle(err error, waited time.Duration) bool {
	c.reader.Shrink()
	return errors.Is(err, os.ErrDeadlineExceeded) && waited != c.silence
}

func (c *connection) explainSilence(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("no heart-beat or frame for %s", c.silence)
	}
	return err
}

func (c *connection) handleBuffered() error {
	for {
		f, err := c.reader.Next()
		if syntax, ok := errors.AsType[*frame.SyntaxError](err); ok && syntax.Receipt != "" {
			c.receipt = []byte(syntax.Receipt)
		}
		if f == nil || err != nil {
			return err
		}
		receipt := f.Get("receipt")
		if err := c.handle(f); err != nil {
			c.receipt, c.destination = bytes.Clone(receipt), fmt.Sprintf("%.*s", semantics.MaxNameLength, f.Get("destination"))
			return err
		}
		if receipt != nil {
			c.session.Confirm(receipt)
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

// fill reads once. After an interruption it returns ErrShutdown; if it was the
// session that failed, that cause is reported instead.
func (c *connection) fill(deadline time.Time) error {
	c.conn.SetReadDeadline(deadline)
	return c.reader.Fill()
}

func (c *connection) logEnd(err error) {
	if c.destination == "" {
		c.conn.LogEnd(err)
	} else {
		c.conn.LogEnd(err, "destination", c.destination)
	}
}
