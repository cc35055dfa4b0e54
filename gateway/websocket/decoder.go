package websocket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"sync"

	"github.com/coder/websocket"
)

// stepBytes is the size of the buffers that a connection keeps while it is idle.
const stepBytes = 1 << 10

// buffers are lent only while they hold something.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func giveBack(buffer *bytes.Buffer) {
	buffer.Reset()
	buffers.Put(buffer)
}

// ErrProtocol marks input that is not WebSocket.
var ErrProtocol = errors.New("a malformed WebSocket frame")

// decoder runs the library's reader as a coroutine, which pauses whenever it has
// used up the bytes that it was given.
type decoder struct {
	mu     sync.Mutex
	resume func() (struct{}, bool)
	stop   func()
	pause  func(struct{}) bool

	raw     []byte
	payload *bytes.Buffer // nil while empty
	err     error
}

func (d *decoder) start(framer *websocket.Conn) {
	d.resume, d.stop = iter.Pull(func(pause func(struct{}) bool) {
		d.pause = pause
		switch err := d.readMessages(framer); {
		case websocket.CloseStatus(err) >= 0:
			d.err = io.EOF
		case errors.Is(err, net.ErrClosed):
			d.err = net.ErrClosed
		default:
			d.err = fmt.Errorf("%w: %w", ErrProtocol, err)
		}
	})
}

func (d *decoder) readMessages(framer *websocket.Conn) error {
	step := make([]byte, stepBytes)
	for {
		_, message, err := framer.Reader(context.Background())
		if err != nil {
			return err
		}
		if _, err := io.CopyBuffer(d, message, step); err != nil {
			return err
		}
	}
}

// supply is the library's read. It reads before the start only after a failed handshake.
func (d *decoder) supply(p []byte) (int, error) {
	for len(d.raw) == 0 {
		if d.pause == nil || !d.pause(struct{}{}) {
			return 0, net.ErrClosed
		}
	}
	n := copy(p, d.raw)
	d.raw = d.raw[n:]
	return n, nil
}

// Write takes what the library has decoded.
func (d *decoder) Write(p []byte) (int, error) {
	if d.payload == nil {
		d.payload = buffers.Get().(*bytes.Buffer)
	}
	return d.payload.Write(p)
}

// decode uses up raw, and says whether the stream has ended.
func (d *decoder) decode(raw []byte) (ended bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw = raw
	_, paused := d.resume()
	d.raw = nil
	return !paused
}

// take returns what has been decoded, and after that the stream's end, if it has come.
func (d *decoder) take(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.payload == nil {
		return 0, d.err
	}
	n := copy(p, d.payload.Next(len(p)))
	if d.payload.Len() == 0 {
		giveBack(d.payload)
		d.payload = nil
	}
	return n, nil
}

func (d *decoder) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stop()
}
