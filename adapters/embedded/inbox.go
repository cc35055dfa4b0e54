package embedded

import (
	"fmt"
	"sync"
	"sync/atomic"

	"jmsgate/semantics"
)

// request is work for the writer. One of batch, declare and remove is set.
type request struct {
	batch   *semantics.Batch
	declare *store
	remove  *store
	done    func(error)
	err     error
}

// inbox holds requests for the writer. A channel would not do: Apply must never
// block, not even when the writer itself calls it from a done function.
type inbox struct {
	wake    chan struct{}
	stopped chan struct{} // closed when the writer has finished
	closed  atomic.Bool   // set under mu

	mu      sync.Mutex
	waiting []request
}

func newInbox() *inbox {
	return &inbox{wake: make(chan struct{}, 1), stopped: make(chan struct{})}
}

func (in *inbox) isClosed() bool { return in.closed.Load() }

func (in *inbox) put(r request) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.isClosed() {
		go in.refuseLate(r.done)
	} else if in.waiting = append(in.waiting, r); len(in.waiting) == 1 {
		signal(in.wake)
	}
}

// take swaps what waits for spare. last says that no more will come.
func (in *inbox) take(spare []request) (requests []request, last bool) {
	clear(spare)
	in.mu.Lock()
	defer in.mu.Unlock()
	requests, in.waiting = in.waiting, spare[:0]
	return requests, in.isClosed()
}

// close returns when the writer has finished all that came before.
func (in *inbox) close() {
	in.mu.Lock()
	in.closed.Store(true)
	in.mu.Unlock()
	signal(in.wake)
	<-in.stopped
}

// refuseLate answers after the writer has answered all that came in time.
func (in *inbox) refuseLate(done func(error)) {
	<-in.stopped
	done(refusal(errClosed))
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func refusal(cause error) error { return fmt.Errorf("%w: %w", semantics.ErrRefused, cause) }
