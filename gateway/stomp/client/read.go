package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// Read waits for the next frame, which is valid until the next call that reads.
// An ERROR frame is returned as an *Error.
func (c *Conn) Read() (*frame.Frame, error) {
	for {
		if f, err := c.Next(); f != nil || err != nil {
			return f, err
		}
		if err := c.Fill(); err != nil {
			return nil, err
		}
	}
}

// ReadContext is Read that gives up, with the context's cause, when the context
// ends. The connection can be read again afterwards.
func (c *Conn) ReadContext(ctx context.Context) (*frame.Frame, error) {
	f, err := c.Next()
	if f != nil || err != nil {
		return f, err
	}
	err = interruptible(ctx, c.socket.SetReadDeadline, func() error {
		f, err = c.Read()
		return err
	})
	return f, err
}

// Next is Read without the wait: it returns nil when no whole frame is buffered.
// That is the moment to Flush the acknowledgements of a batch, and then to Fill.
func (c *Conn) Next() (*frame.Frame, error) {
	f, err := c.reader.Next()
	if f != nil && f.Command == frame.Error {
		return nil, newError(f)
	}
	return f, err
}

// Fill waits for more bytes from the server. The end of the stream is an error
// that wraps io.EOF.
func (c *Conn) Fill() error {
	c.pulse.reads.Add(1)
	err := c.reader.Fill()
	c.pulse.reads.Add(1)
	switch {
	case err == nil:
		return nil
	case c.pulse.stopped.Load():
		return ErrSilent
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the server closed the connection: %w", err)
	}
	return err
}

// SetReadDeadline makes reads fail with os.ErrDeadlineExceeded from that time
// on. The zero time lifts the deadline, and so does a context that ends a call.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.socket.SetReadDeadline(t) }

// withContext runs reads and writes that end when the context does.
func (c *Conn) withContext(ctx context.Context, work func() error) error {
	return interruptible(ctx, c.socket.SetDeadline, work)
}

// interruptible ends blocked I/O by a deadline in the past. Setting a deadline
// only fails on a closed socket, which the I/O reports itself.
func interruptible(ctx context.Context, setDeadline func(time.Time) error, work func() error) error {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = setDeadline(time.Unix(1, 0))
		close(interrupted)
	})
	err := work()
	if stop() {
		return err
	}
	<-interrupted
	_ = setDeadline(time.Time{})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return context.Cause(ctx)
	}
	return err
}
