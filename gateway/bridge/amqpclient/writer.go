package amqpclient

import (
	"net"
	"sync"
	"time"

	"jmsgate/gateway/amqp/codec"
)

const (
	minHeartBeat = 10 * time.Millisecond
	keptBuffer   = 4 << 20
)

// writer has a goroutine, so that a peer that does not read is still listened to.
// A write that fails is left for the reader to explain.
type writer struct {
	mu      sync.Mutex
	pending []byte
	ready   chan struct{}
	beats   *time.Ticker
	stop    func()
}

func startWriter(socket net.Conn) *writer {
	w := &writer{ready: make(chan struct{}, 1), beats: time.NewTicker(time.Hour)}
	w.beats.Stop()
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { w.run(socket, stopped) })
	w.stop = sync.OnceFunc(func() {
		close(stopped)
		running.Wait()
	})
	return w
}

func (w *writer) run(socket net.Conn, stopped <-chan struct{}) {
	for out := []byte(nil); ; {
		select {
		case <-stopped:
			return
		case <-w.beats.C:
			w.post(codec.AppendHeartBeat(nil))
		case <-w.ready:
			w.mu.Lock()
			out, w.pending = w.pending, out[:0]
			w.mu.Unlock()
			if _, err := socket.Write(out); err != nil {
				return
			}
			if cap(out) > keptBuffer {
				out = nil
			}
		}
	}
}

// beatWithin takes the peer's idle time-out; 0 is none.
func (w *writer) beatWithin(timeout time.Duration) {
	if timeout > 0 {
		w.beats.Reset(max(timeout/2, minHeartBeat))
	}
}

func (w *writer) post(frames []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, frames...)
	select {
	case w.ready <- struct{}{}:
	default:
	}
}
