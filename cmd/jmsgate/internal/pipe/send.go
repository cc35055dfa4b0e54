// Package pipe moves messages between a STOMP 1.2 connection and a byte stream.
// Each of its functions ends the connection that it is given.
package pipe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/stomp/client"
)

const disconnectTimeout = 30 * time.Second

// Target says where messages go, and with which headers.
type Target struct {
	Destination string
	Headers     []client.Header
}

// Send sends all of the input as one message, and returns once the server has confirmed it.
func Send(ctx context.Context, conn *client.Conn, to Target, input io.Reader) error {
	defer conn.Close()
	body, err := orGiveUp(ctx, 0, func() ([]byte, error) { return io.ReadAll(input) })
	// Ctrl-C also ends the program that writes the input, which is then cut short.
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	receipt := conn.NewReceipt()
	to.queue(conn, body, receipt)
	if err := conn.AwaitReceipt(ctx, receipt, nil); err != nil {
		return fmt.Errorf("the message was not confirmed: %w", err)
	}
	_ = disconnect(ctx, conn) // the message is safe, and a failure would invite a second send
	return nil
}

func (t Target) queue(conn *client.Conn, body []byte, receipt client.Header) {
	headers := append(make([]client.Header, 0, 8), receipt)
	headers = append(headers, t.Headers...)
	// Without a content type, JMS clients would get text as a BytesMessage.
	if screen.IsText(body) && !slices.ContainsFunc(t.Headers, isContentType) {
		headers = append(headers, client.Header{Name: "content-type", Value: "text/plain;charset=utf-8"})
	}
	conn.Send(t.Destination, body, headers...)
}

func isContentType(h client.Header) bool { return h.Name == "content-type" }

// disconnect waits for the server's receipt even if ctx has ended.
func disconnect(ctx context.Context, conn *client.Conn) error {
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), disconnectTimeout,
		fmt.Errorf("no answer within %s", disconnectTimeout))
	defer cancel()
	return conn.Disconnect(ctx)
}
