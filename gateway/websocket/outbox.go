package websocket

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxUnsentPongs bounds what a peer that pings and does not read can pile up.
	maxUnsentPongs = 64
	// lastFlushTimeout is for a peer that has ended the stream, and may not read any more.
	lastFlushTimeout = time.Second
)

// outbox gathers frames for one write. Adding to it never blocks.
type outbox struct {
	socket net.Conn
	// flushing is held across a write, and is taken before mu.
	flushing sync.Mutex

	mu          sync.Mutex
	pending     *bytes.Buffer // nil while empty
	ended       bool
	unsentPongs int
	newPong     bool
}

func (o *outbox) add(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.addLocked(p)
}

func (o *outbox) addLocked(p []byte) (int, error) {
	if o.ended {
		return 0, net.ErrClosed
	}
	if o.pending == nil {
		o.pending = buffers.Get().(*bytes.Buffer)
	}
	return o.pending.Write(p)
}

// end adds a server's close frame, and refuses all that comes after it. The library
// cannot send one without waiting for the answer.
func (o *outbox) end(status websocket.StatusCode) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.addLocked([]byte{0x88, 2, byte(status >> 8), byte(status)}) // an earlier one stands
	o.ended = true
}

// admitPing says whether the library should answer.
func (o *outbox) admitPing(context.Context, []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended || o.unsentPongs == maxUnsentPongs {
		return false
	}
	o.unsentPongs++
	o.newPong = true
	return true
}

// owesPong says whether a ping was admitted since the last call.
func (o *outbox) owesPong() (owes bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	owes, o.newPong = o.newPong, false
	return owes
}

func (o *outbox) flush() error {
	o.flushing.Lock()
	defer o.flushing.Unlock()
	o.mu.Lock()
	frames := o.pending
	o.pending, o.unsentPongs = nil, 0
	o.mu.Unlock()
	if frames == nil {
		return nil
	}
	_, err := o.socket.Write(frames.Bytes())
	giveBack(frames)
	return err
}

// flushLast follows the library's own close frame.
func (o *outbox) flushLast() {
	o.mu.Lock()
	o.ended = true
	o.mu.Unlock()
	_ = o.socket.SetWriteDeadline(time.Now().Add(lastFlushTimeout))
	_ = o.flush() // the stream has ended either way
}
