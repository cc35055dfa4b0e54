package websocket

import (
	"bufio"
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

// stepBytes is how much is decoded at a time.
const stepBytes = 4 << 10

var steps = sync.Pool{New: func() any { return new([stepBytes]byte) }}

// buffers are lent only while they hold something.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func giveBack(buffer *bytes.Buffer) {
	buffer.Reset()
	buffers.Put(buffer)
}

// ErrProtocol marks input that is not WebSocket.
var ErrProtocol = errors.New("a malformed WebSocket frame")

// decoder runs the library's reader as a coroutine, which pauses when the bytes that
// it was given end inside a message.
type decoder struct {
	framer *websocket.Conn
	// ahead is the library's buffer, which only a server can see. With it the coroutine
	// ends between messages, so that an idle connection keeps no stack for it.
	ahead *bufio.Reader

	mu     sync.Mutex
	resume func() (struct{}, bool) // nil without a coroutine
	stop   func()
	pause  func(struct{}) bool

	raw     []byte
	payload *bytes.Buffer // nil while empty
	err     error
}

// decode uses up raw, and says whether the stream has ended.
func (d *decoder) decode(raw []byte) (ended bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.resume == nil {
		d.resume, d.stop = iter.Pull(d.run)
	}
	d.raw = raw
	if _, paused := d.resume(); !paused {
		d.resume, d.stop = nil, nil
	}
	d.raw = nil
	return d.err != nil
}

func (d *decoder) run(pause func(struct{}) bool) {
	d.pause = pause
	switch err := d.readMessages(); {
	case websocket.CloseStatus(err) >= 0:
		d.err = io.EOF
	case errors.Is(err, net.ErrClosed):
		d.err = net.ErrClosed
	case err != nil:
		d.err = fmt.Errorf("%w: %w", ErrProtocol, err)
	}
}

func (d *decoder) readMessages() error {
	step := steps.Get().(*[stepBytes]byte)
	defer steps.Put(step)
	for len(d.raw) > 0 || d.ahead == nil || d.ahead.Buffered() > 0 {
		_, message, err := d.framer.Reader(context.Background())
		if err != nil {
			return err
		}
		if _, err := io.CopyBuffer(d, message, step[:]); err != nil {
			return err
		}
	}
	return nil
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
	if d.stop != nil {
		d.stop()
	}
}
