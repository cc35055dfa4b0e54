package semantics

import "sync"

// errands are the goroutines that the broker starts on its own account, and waits for when it closes.
type errands struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// run does nothing once the broker is closing.
func (e *errands) run(errand func()) (started bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.running.Go(errand)
	}
	return !e.closed
}

// do is run on the caller's goroutine.
func (e *errands) do(errand func()) {
	done := make(chan struct{})
	if e.run(func() {
		defer close(done)
		errand()
	}) {
		<-done
	}
}

func (e *errands) close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.running.Wait()
}
