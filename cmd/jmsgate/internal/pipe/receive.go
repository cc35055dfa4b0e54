package pipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const (
	subscriptionID = "receive"
	// writeGrace lets a write that is merely under way outlast Ctrl-C, so that its
	// message is acknowledged and does not come twice.
	writeGrace = time.Second
)

// Request says what to receive, and when to stop.
type Request struct {
	Destination string
	// Headers go on the SUBSCRIBE frame.
	Headers []client.Header
	Format  Format
	// Count is the number of messages to take; 0 is no limit.
	Count int
	// Timeout is the longest wait for the next message; 0 is no limit.
	Timeout time.Duration
}

// Receive prints messages until the request is met or ctx ends. It acknowledges
// only those that output has taken whole, and returns once the server has
// confirmed that. Fewer messages than Count are an error.
func Receive(ctx context.Context, conn *client.Conn, request Request, output io.Writer) error {
	defer conn.Close()
	r := receiver{Request: request, conn: conn, output: output, acks: newAckWindow(request.Count)}
	r.subscribe()
	stop := r.printMessages(ctx)
	if broken, is := errors.AsType[connectionError](stop); is {
		return broken.error
	}
	if err := r.leave(ctx); err != nil {
		return fmt.Errorf("the acknowledgements were not confirmed, so printed messages may come again: %w", err)
	}
	switch {
	case stop == nil, errors.Is(stop, errOutput):
		return stop
	case r.Count > 0:
		return fmt.Errorf("got %d of %d messages: %w", r.acks.printed, r.Count, stop)
	}
	return nil
}

var errOutput = errors.New("cannot print")

// connectionError is a reason to stop after which nothing can be acknowledged.
type connectionError struct{ error }

type receiver struct {
	Request
	conn   *client.Conn
	output io.Writer
	acks   *ackWindow
}

func (r *receiver) subscribe() {
	// The receipt restarts the timeout, which should not count the time to subscribe.
	r.conn.Subscribe(subscriptionID, r.Destination, append([]client.Header{
		{Name: "ack", Value: "client"},
		{Name: "prefetch-count", Value: strconv.Itoa(r.acks.prefetch)},
		r.conn.NewReceipt(),
	}, r.Headers...)...)
}

// printMessages returns why it stopped, which is nil after Count messages.
func (r *receiver) printMessages(ctx context.Context) error {
	for r.Count == 0 || r.acks.printed < r.Count {
		f, err := r.next(ctx)
		if err != nil {
			return err
		}
		if f.Command != frame.Message {
			continue
		}
		if string(f.Get("browser")) == "end" && string(f.Get("message-id")) == "0" {
			return errors.New("the browser has reached the end of the queue")
		}
		text := r.Format(f)
		if _, err := orGiveUp(ctx, writeGrace, func() (int, error) { return r.output.Write(text) }); err != nil {
			return fmt.Errorf("%w: %w", errOutput, err)
		}
		r.acks.add(string(f.Get("ack")))
	}
	return nil
}

func (r *receiver) next(ctx context.Context) (*frame.Frame, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	f, err := r.conn.Next()
	if f == nil && err == nil {
		f, err = r.wait(ctx)
	}
	switch {
	case err == nil:
		return f, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fmt.Errorf("nothing came for %s", r.Timeout)
	case errors.Is(err, context.Cause(ctx)):
		return nil, err
	}
	return nil, connectionError{err}
}

func (r *receiver) wait(ctx context.Context) (*frame.Frame, error) {
	r.acknowledge(r.acks.takeEarly())
	// A broken connection fails the read too, which may find the server's reason.
	_ = r.conn.Flush()
	if r.Timeout > 0 {
		_ = r.conn.SetReadDeadline(time.Now().Add(r.Timeout))
	}
	return r.conn.ReadContext(ctx)
}

// leave sends the last ACK and the UNSUBSCRIBE in one small write. The server
// handles them together, so it has no moment to use the credit that the ACK frees.
func (r *receiver) leave(ctx context.Context) error {
	r.acknowledge(r.acks.takeAll())
	r.conn.Unsubscribe(subscriptionID)
	_ = r.conn.SetReadDeadline(time.Time{}) // as in wait
	return disconnect(ctx, r.conn)
}

func (r *receiver) acknowledge(id string) {
	if id != "" {
		r.conn.Write(frame.Ack, nil, client.Header{Name: "id", Value: id})
	}
}
