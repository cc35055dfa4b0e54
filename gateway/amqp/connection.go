package amqp

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/dialect"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/semantics"
)

// maxFrameSize bounds the frames of both sides.
const maxFrameSize = 128 << 10

// These end the reading of frames when the client has sent close.
var (
	errClosed          = errors.New("closed")
	errClosedWithError = errors.New("closed with an error")
)

// connection is one client. Its goroutine reads frames, and a writer sends them.
type connection struct {
	server *Server
	conn   *inbound.Conn
	names  dialect.Reader
	reader *codec.Reader

	// These are set when the connection opens.
	session *semantics.Session
	// jms says that the client is Qpid JMS, some of whose frames mean more than AMQP says.
	jms       bool
	frameSize int
	// heartBeat is the longest silence that the client is given; 0 is any.
	heartBeat time.Duration

	// The reader owns these.
	channels        []*channel
	linkCount       int
	refusals        int
	transactions    map[uint64]*transaction
	lastTransaction uint64
	sender          sender
	acceptance      acceptance
	answered        []delivery
	// assembling is the size of the messages of which only some frames have come.
	assembling int

	// mu guards errands, failure, and what channels and consumers share with the writer.
	mu      sync.Mutex
	errands []func(*writer)
	// failure is why the writer has interrupted the reader, if it has.
	failure error
	// windowOpened wakes the writer when the client has room for more frames.
	windowOpened chan struct{}
}

func newConnection(server *Server, conn *inbound.Conn, spoken *dialect.Dialect) *connection {
	return &connection{
		server: server, conn: conn, names: dialect.Reader{Dialect: spoken, HasQueue: server.broker.HasQueue},
		reader: codec.NewReader(conn, maxFrameSize), frameSize: codec.MinFrameSize,
		transactions: map[uint64]*transaction{}, windowOpened: make(chan struct{}, 1),
	}
}

func (c *connection) serve() {
	if err := c.shakeHands(); err != nil {
		c.conn.LogEnd(err)
		c.conn.BeginClosing()
		c.conn.EndOutput()
		c.conn.DiscardInput()
		return
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(newWriter(c).run)

	err := c.readFrames()
	c.mu.Lock()
	err = cmp.Or(c.failure, err)
	c.mu.Unlock()
	c.confirmAccepted()
	c.reader, c.channels = nil, nil // their buffers may be large, and closing may take long
	c.conn.BeginClosing()
	switch {
	case errors.Is(err, errClosed):
		c.session.Disconnect(nil)
	case errors.Is(err, errClosedWithError): // perhaps over a message that it cannot read
		c.session.Close(semantics.Ending{})
	default:
		c.session.Close(semantics.Ending{Err: err})
	}
	c.conn.DiscardInput()
}

// readFrames handles all that each read brings, and hands it in as one batch.
func (c *connection) readFrames() error {
	silence := c.server.options.IdleTimeout
	for {
		if err := c.handleBuffered(); err != nil {
			return err
		}
		deadline, held := c.confirmUnlessHeld()
		c.session.Flush()
		c.conn.Hold(c.assembling)
		if !held {
			deadline = time.Now().Add(silence)
		}
		c.conn.SetReadDeadline(deadline)
		switch err := c.reader.Fill(); {
		case err == nil:
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return err
		case !held:
			return limitExceeded.errorf("no heart-beat or frame for %s", silence)
		}
	}
}

func (c *connection) handleBuffered() error {
	var f codec.Frame
	for {
		ok, err := c.reader.Next(&f)
		if ok {
			err = c.handle(&f)
		}
		if !ok || err != nil {
			return err
		}
	}
}

func (c *connection) handle(f *codec.Frame) error {
	switch {
	case f.Kind == codec.BeginFrame:
		return c.begin(f)
	case f.Kind == codec.CloseFrame:
		if fields := f.Fields.List(); !fields.Next().IsNull() {
			return errClosedWithError
		}
		return errClosed
	case f.Kind < codec.AttachFrame || f.Kind > codec.EndFrame:
		return illegalState.errorf("an open connection takes no frame with the descriptor %#x", f.Kind)
	case int(f.Channel) >= len(c.channels) || c.channels[f.Channel] == nil:
		return illegalState.errorf("no session has begun on channel %d", f.Channel)
	}
	switch ch := c.channels[f.Channel]; f.Kind {
	case codec.TransferFrame:
		return c.transfer(ch, f)
	case codec.DispositionFrame:
		return c.disposition(ch, f)
	case codec.FlowFrame:
		return c.flow(ch, f)
	case codec.AttachFrame:
		return c.attach(ch, f)
	case codec.DetachFrame:
		return c.detach(ch, f)
	default:
		c.end(ch)
		return nil
	}
}
