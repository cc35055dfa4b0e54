package client

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// NewReceipt returns a receipt header with an id that this connection has not
// used. Add it to a frame, and pass it to AwaitReceipt.
func (c *Conn) NewReceipt() Header {
	return Header{"receipt", "r" + strconv.FormatUint(c.receipts.Add(1), 10)}
}

// AwaitReceipt flushes, and reads until the receipt comes. Every frame before it
// goes to other, or is dropped if other is nil. An error from other ends the wait.
func (c *Conn) AwaitReceipt(ctx context.Context, receipt Header, other func(*frame.Frame) error) error {
	return c.withContext(ctx, func() error {
		if err := c.flushOrExplain(); err != nil {
			return err
		}
		for {
			f, err := c.Read()
			if err != nil {
				return err
			}
			if f.Command == frame.Receipt && string(f.Get("receipt-id")) == receipt.Value {
				return nil
			}
			if other == nil {
				continue
			}
			if err := other(f); err != nil {
				return err
			}
		}
	})
}

// Disconnect flushes, waits until the server confirms a DISCONNECT, and closes
// the connection whatever happened. Messages that still arrive are dropped
// unacknowledged.
func (c *Conn) Disconnect(ctx context.Context) error {
	receipt := c.NewReceipt()
	c.Write(frame.Disconnect, nil, receipt)
	err := c.AwaitReceipt(ctx, receipt, nil)
	_ = c.Close() // the receipt, or its absence, is all that the caller can act on
	return err
}

const lastWordsTimeout = time.Second

// flushOrExplain prefers the server's ERROR to the broken pipe that follows it.
// Only the reading goroutine may call it.
func (c *Conn) flushOrExplain() error {
	flushErr := c.Flush()
	if flushErr == nil || errors.Is(flushErr, os.ErrDeadlineExceeded) {
		return flushErr
	}
	err := c.SetReadDeadline(time.Now().Add(lastWordsTimeout))
	for err == nil {
		_, err = c.Read()
	}
	if refusal, is := errors.AsType[*Error](err); is {
		return refusal
	}
	return flushErr
}
