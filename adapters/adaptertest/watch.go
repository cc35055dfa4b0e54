package adaptertest

import (
	"slices"
	"sync"

	"jmsgate/semantics"
)

// Watch is a semantics.Watcher that keeps what it hears.
type Watch struct {
	// Heard has a value when Arrived was called since it was last emptied.
	Heard chan struct{}
	// Ended gets the cause that Lost was given.
	Ended chan error

	mu    sync.Mutex
	calls [][]semantics.Entry
}

// NewWatch returns a Watch that has heard nothing.
func NewWatch() *Watch { return &Watch{Heard: make(chan struct{}, 1), Ended: make(chan error, 1)} }

// Arrived implements semantics.Watcher.
func (w *Watch) Arrived(fresh []semantics.Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, slices.Clone(fresh))
	select {
	case w.Heard <- struct{}{}:
	default:
	}
}

// Lost implements semantics.Watcher.
func (w *Watch) Lost(cause error) {
	select {
	case w.Ended <- cause:
	default:
	}
}

// Take returns what each call of Arrived was given since the last Take.
func (w *Watch) Take() [][]semantics.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	calls := w.calls
	w.calls = nil
	return calls
}
