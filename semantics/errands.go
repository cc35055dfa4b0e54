package semantics

import "sync"

// errands are the goroutines that the broker starts on its own account, and waits for when it closes.
type errands struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// run does nothing once the broker is closing.
func (e *errands) run(errand func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.running.Go(errand)
	}
}

func (e *errands) close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.running.Wait()
}
