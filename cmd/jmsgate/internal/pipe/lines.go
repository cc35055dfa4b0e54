package pipe

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const (
	inputBufferSize = 64 << 10
	lastReceipt     = "end"
)

// SendLines sends each line of the input as a message, without waiting in
// between, and returns once all are confirmed. If it fails, a read of the input
// may still be under way.
func SendLines(ctx context.Context, conn *client.Conn, to Target, input io.Reader) error {
	defer conn.Close()
	inputErr := make(chan error, 1)
	go func() {
		inputErr <- queueLines(conn, to, input)
		conn.Write(frame.Disconnect, nil, client.Header{Name: "receipt", Value: lastReceipt})
		_ = conn.Flush() // the reader learns why a connection broke
	}()
	confirmed, err := countReceipts(ctx, conn)
	if err == nil {
		err = <-inputErr
	}
	if err != nil {
		return fmt.Errorf("confirmed up to line %d, then: %w", confirmed, err)
	}
	return nil
}

func queueLines(conn *client.Conn, to Target, input io.Reader) error {
	lines := bufio.NewScanner(WithoutBOM(flushingReader{input, conn}))
	lines.Buffer(make([]byte, inputBufferSize), math.MaxInt32)
	// After a failed read the scanner still yields the part of a line that it has.
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		to.queue(conn, lines.Bytes(), client.Header{Name: "receipt", Value: strconv.Itoa(number)})
	}
	return lines.Err()
}

// countReceipts relies on receipts coming in the order of their frames.
func countReceipts(ctx context.Context, conn *client.Conn) (int, error) {
	for confirmed := 0; ; confirmed++ {
		f, err := conn.ReadContext(ctx)
		if err != nil {
			return confirmed, err
		}
		if string(f.Get("receipt-id")) == lastReceipt {
			return confirmed, nil
		}
	}
}

// flushingReader writes what is queued before it waits for more input. A file
// so goes out in large batches, and a line that is typed goes out at once.
type flushingReader struct {
	input io.Reader
	conn  *client.Conn
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.conn.Flush(); err != nil {
		return 0, err
	}
	return r.input.Read(p)
}

// WithoutBOM turns text that begins with a byte-order mark into plain UTF-8.
func WithoutBOM(input io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(input, inputBufferSize)
	first, err := buffered.Peek(1)
	if err != nil {
		return failedReader{err}
	}
	// The decoder waits for three bytes, which would hold back a short first line.
	if first[0] < 0xEF {
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
