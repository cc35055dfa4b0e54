package amqp

import (
	"errors"
	"fmt"
	"os"
	"time"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

const (
	loginTimeout = 10 * time.Second
	minHeartBeat = 10 * time.Millisecond
	maxChannel   = 32767

	soleConnection = "sole-connection-for-container"
)

var offeredCapabilities = codec.NewSymbols("ANONYMOUS-RELAY", "DELAYED_DELIVERY", "SHARED-SUBS", soleConnection)

// writeNow is for the handshake, when there is no writer yet. If it fails, so does the next read.
func (c *connection) writeNow(frames []byte) { _, _ = c.conn.Socket().Write(frames) }

// shakeHands opens the session. If it cannot, it has told the client.
func (c *connection) shakeHands() error {
	c.conn.SetReadDeadline(time.Now().Add(loginTimeout))
	err := c.exchangeHeaders()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the client did not log in and open within %s", loginTimeout)
	} else if err != nil {
		return err
	}
	properties := []codec.Value{
		codec.NewSymbol("product"), codec.NewString("jmsgate"), codec.NewSymbol("version"), codec.NewString(c.server.options.Version),
	}
	if err = c.open(); err != nil {
		properties = append(properties, codec.NewSymbol("amqp:connection-establishment-failed"), codec.NewBool(true))
	}
	out := codec.AppendFrame(nil, 0, codec.OpenFrame,
		codec.NewString(c.server.options.ContainerID), nil, codec.NewUint(maxFrameSize), codec.NewFixed(codec.Ushort, maxChannel),
		codec.NewUint(uint32(c.server.options.IdleTimeout.Milliseconds()/2)), nil, nil, offeredCapabilities, nil, codec.NewMap(properties...))
	if err != nil {
		out = codec.AppendFrame(out, 0, codec.CloseFrame, c.encodeError(err))
	}
	c.writeNow(out)
	return err
}

// exchangeHeaders answers a header that will not do with one that would (part 2, §2.2).
func (c *connection) exchangeHeaders() error {
	header, err := c.reader.Header()
	wanted := codec.SASLHeader
	switch {
	case err != nil:
		return err
	case header == codec.SASLHeader:
		if err := c.logIn(); err != nil {
			return err
		}
		// Qpid JMS goes on only when its application has set a client id or used the connection.
		c.conn.SetReadDeadline(time.Time{})
		if header, err = c.reader.Header(); err != nil {
			return err
		}
		wanted = codec.AMQPHeader
	case header == codec.AMQPHeader:
		if err := c.authenticate("", ""); err != nil {
			c.writeNow([]byte(wanted))
			return fmt.Errorf("the client left out SASL: %w", err)
		}
		wanted = codec.AMQPHeader
	}
	c.writeNow([]byte(wanted))
	if header != wanted {
		return fmt.Errorf("the client began with %.8q, which is not a protocol header of AMQP 1.0", header)
	}
	return nil
}

func (c *connection) open() error {
	var f codec.Frame
	if err := c.reader.Await(&f); errors.Is(err, os.ErrDeadlineExceeded) {
		return limitExceeded.errorf("no open frame within %s", loginTimeout)
	} else if err != nil {
		return err
	}
	if f.Kind != codec.OpenFrame {
		return illegalState.errorf("the first frame must be open")
	}
	open, err := codec.ParseOpen(f.Fields)
	if err != nil {
		return err
	}
	if open.MaxFrameSize < codec.MinFrameSize {
		return invalidField.errorf("max-frame-size is %d, and must be at least %d", open.MaxFrameSize, codec.MinFrameSize)
	}
	c.frameSize, c.jms = int(min(open.MaxFrameSize, maxFrameSize)), open.Properties.Get("product").Is("QpidJMS")
	if open.IdleTimeout > 0 {
		c.heartBeat = max(time.Duration(open.IdleTimeout)*time.Millisecond/2, minHeartBeat)
	}
	if user := c.conn.Identity().User; user != "" {
		c.sender.user = codec.NewBinary([]byte(user))
	}
	c.session, err = c.server.broker.Connect(semantics.Client{
		Identity: c.conn.Identity(), ID: string(open.ContainerID), SharesID: !open.Desired.Has(soleConnection), Interrupt: c.conn.Interrupt,
	})
	if err != nil && !errors.Is(err, semantics.ErrUnavailable) && !errors.Is(err, semantics.ErrDenied) {
		return fault{err, invalidField, codec.NewMap(codec.NewSymbol("invalid-field"), codec.NewSymbol("container-id"))}
	}
	return err
}
