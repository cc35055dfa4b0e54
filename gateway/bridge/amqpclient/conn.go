// Package amqpclient is as much of an AMQP 1.0 client as a bridge needs: one session, whose
// messages stay bytes. Azure/go-amqp decodes every body, and ends the link at a char,
// which JMS maps and streams may hold.
package amqpclient

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"time"

	"jmsgate/gateway/amqp/codec"
)

const (
	maxFrameSize = 256 << 10
	// ownWindow never holds a peer back; link credit does that.
	ownWindow = math.MaxInt32
	// silence is how long a read waits. The peer is asked for a frame three times as often.
	silence = 15 * time.Second
)

// Options shape a connection.
type Options struct {
	// Login is empty for SASL ANONYMOUS.
	Login, Password   string
	ContainerID, Host string
}

// Conn has one session, and either senders or one receiver. One goroutine uses it, but
// any may call Accept, Leave and Close.
type Conn struct {
	// Product and ContainerID are what the peer calls itself.
	Product, ContainerID string

	socket    net.Conn
	reader    *codec.Reader
	writer    *writer
	frameSize int

	// The session's state (part 2, §2.5.6).
	nextIncoming, nextOutgoing, peerWindowEnd uint32
	nextDelivery                              uint32
	// links are by the peer's handle.
	links       map[uint32]*Link
	coordinator *Link
}

// Error is one that the peer sent.
type Error struct{ Condition, Description string }

func (e *Error) Error() string {
	return fmt.Sprintf("the server said: %.400s (%.80s)", e.Description, e.Condition)
}

func errorIn(info codec.Value, otherwise string) *Error {
	if info.IsNull() {
		return &Error{"no condition", otherwise}
	}
	_, list := info.Described()
	fields := list.List()
	return &Error{string(fields.Bytes()), string(fields.Bytes())}
}

// Connect logs in on a socket, which it owns from then on. The context bounds only that.
func Connect(ctx context.Context, socket net.Conn, options Options) (*Conn, error) {
	c := &Conn{socket: socket, writer: startWriter(socket), links: map[uint32]*Link{}}
	c.reader = codec.NewReader(patientReader{socket}, maxFrameSize)
	defer context.AfterFunc(ctx, c.Close)()
	err := c.logIn(options)
	if err == nil {
		err = c.open(options)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

type patientReader struct{ net.Conn }

func (r patientReader) Read(into []byte) (int, error) {
	_ = r.SetReadDeadline(time.Now().Add(silence)) // on a closed socket the read fails too
	return r.Conn.Read(into)
}

func (c *Conn) exchangeHeaders(header string) error {
	c.writer.post([]byte(header))
	answer, err := c.reader.Header()
	if err == nil && answer != header {
		err = fmt.Errorf("the server began with %.8q, which is not AMQP 1.0 with SASL", answer)
	}
	return err
}

func (c *Conn) logIn(options Options) error {
	if err := c.exchangeHeaders(codec.SASLHeader); err != nil {
		return err
	}
	if _, err := c.await(codec.SASLMechanisms); err != nil {
		return err
	}
	mechanism, response := "ANONYMOUS", ""
	if options.Login != "" {
		mechanism, response = "PLAIN", "\x00"+options.Login+"\x00"+options.Password
	}
	c.post(codec.SASLInit, codec.NewSymbol(mechanism), codec.NewBinary([]byte(response)))
	outcome, err := c.await(codec.SASLOutcome)
	if fields := outcome.List(); err == nil && fields.UintOr(1) != 0 {
		err = errors.New("the server refused the login")
	}
	return err
}

func (c *Conn) open(options Options) error {
	if err := c.exchangeHeaders(codec.AMQPHeader); err != nil {
		return err
	}
	c.post(codec.OpenFrame, codec.NewString(options.ContainerID), codec.NewString(options.Host),
		codec.NewUint(maxFrameSize), nil, codec.NewUint(uint32(silence.Milliseconds()/3)))
	fields, err := c.await(codec.OpenFrame)
	if err != nil {
		return err
	}
	open, err := codec.ParseOpen(fields)
	if err != nil {
		return err
	}
	product, _ := open.Properties.Get("product").Text()
	c.Product, c.ContainerID = string(product), string(open.ContainerID)
	c.frameSize = int(max(min(open.MaxFrameSize, maxFrameSize), codec.MinFrameSize))
	c.writer.beatWithin(time.Duration(open.IdleTimeout) * time.Millisecond)

	c.post(codec.BeginFrame, nil, codec.NewUint(0), codec.NewUint(ownWindow), codec.NewUint(ownWindow))
	if fields, err = c.await(codec.BeginFrame); err != nil {
		return err
	}
	begin, err := codec.ParseBegin(fields)
	c.nextIncoming, c.peerWindowEnd = begin.NextOutgoingID, begin.IncomingWindow
	return err
}

func (c *Conn) post(kind codec.Descriptor, fields ...codec.Value) {
	c.writer.post(codec.AppendFrame(nil, 0, kind, fields...))
}

func (c *Conn) await(kind codec.Descriptor) (codec.Value, error) {
	for f := new(codec.Frame); ; {
		if err := c.read(f); err != nil {
			return nil, err
		}
		if f.Kind == kind {
			return f.Fields, nil
		}
	}
}

// read notes each flow, and makes an error of any ending.
func (c *Conn) read(f *codec.Frame) error {
	if err := c.reader.Await(f); err != nil {
		return fmt.Errorf("the connection has ended: %w", err)
	}
	switch fields := f.Fields.List(); f.Kind {
	case codec.FlowFrame:
		return c.noteFlow(f.Fields)
	case codec.DetachFrame:
		fields.Skip(2)
		return errorIn(fields.Next(), "it ended the link")
	case codec.EndFrame, codec.CloseFrame:
		return errorIn(fields.Next(), "it ended the connection")
	default:
		return nil
	}
}

func (c *Conn) noteFlow(fields codec.Value) error {
	flow, err := codec.ParseFlow(fields)
	c.peerWindowEnd = flow.NextIncomingID + flow.IncomingWindow
	if l := c.links[flow.Handle]; flow.HasLink && l != nil && !l.receives {
		l.creditEnd = flow.DeliveryCount + flow.LinkCredit
	}
	return err
}

// Leave asks the peer to close, after all that was sent. A read fails once it has.
func (c *Conn) Leave() { c.post(codec.CloseFrame) }

// Close drops the connection, and may be called more than once.
func (c *Conn) Close() {
	_ = c.socket.Close() // nothing that was confirmed depends on it
	c.writer.stop()
}
