package adaptertest

import (
	"testing"
	"time"

	"jmsgate/semantics"
)

// patience turns a hang into a failure. No passing test waits for it.
const patience = 2 * time.Minute

// Rig drives a backend, and fails the test on any error. An adapter's own tests
// may use it too. Its methods belong to the test's goroutine.
type Rig struct {
	testing.TB
	Backend semantics.Backend // nil while it is closed
	open    func() (semantics.Backend, error)
	shared  bool
}

// NewRig opens a backend, which is closed when the test ends.
func NewRig(t testing.TB, open func() (semantics.Backend, error)) *Rig {
	t.Helper()
	r := &Rig{TB: t, open: open}
	r.Reopen()
	t.Cleanup(r.Close)
	return r
}

// Must fails the test if err is not nil.
func (r *Rig) Must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// Close closes the backend, if it is open.
func (r *Rig) Close() {
	r.Helper()
	if backend := r.Backend; backend != nil {
		r.Backend = nil
		r.Must(backend.Close())
	}
}

// Reopen replaces the backend with a new one on the same data.
func (r *Rig) Reopen() {
	r.Helper()
	r.Close()
	backend, err := r.open()
	r.Must(err)
	r.Backend, r.shared = backend, backend.Traits().Shared
}

// Store declares a queue.
func (r *Rig) Store(name string) semantics.Store {
	r.Helper()
	return r.Declare(queue(name))
}

// Declare declares a store of any kind.
func (r *Rig) Declare(name semantics.Destination) semantics.Store {
	r.Helper()
	store, err := r.Backend.Declare(name)
	r.Must(err)
	return store
}

// Start applies a batch, and returns where its outcome will come.
func (r *Rig) Start(batch *semantics.Batch) <-chan error {
	outcome := make(chan error, 1)
	r.Backend.Apply(batch, func(err error) { outcome <- err })
	return outcome
}

// Try applies a batch, and waits for its outcome.
func (r *Rig) Try(batch *semantics.Batch) error {
	r.Helper()
	return await(r, r.Start(batch))
}

// Apply applies a batch, which must be stored.
func (r *Rig) Apply(batch *semantics.Batch) {
	r.Helper()
	r.Must(r.Try(batch))
}

// Send stores messages durably.
func (r *Rig) Send(to semantics.Store, messages ...*semantics.Message) {
	r.Helper()
	r.Apply(&semantics.Batch{Sends: Sends(messages, to), Sync: true})
}

// sendInTurn sends messages in batches of a size, each when the last is done. It
// returns at once, and may be called from any goroutine.
func (r *Rig) sendInTurn(to semantics.Store, messages []*semantics.Message, size int) <-chan error {
	backend, outcome := r.Backend, make(chan error, 1)
	var next func(error)
	next = func(err error) {
		if err != nil || len(messages) == 0 {
			outcome <- err
			return
		}
		some := messages[:min(size, len(messages))]
		messages = messages[len(some):]
		backend.Apply(&semantics.Batch{Sends: Sends(some, to), Sync: len(messages)%2 == 0}, next)
	}
	next(nil)
	return outcome
}

// State returns the records with a prefix.
func (r *Rig) State(prefix string) map[string][]byte {
	r.Helper()
	records, err := r.Backend.State(prefix)
	r.Must(err)
	return records
}

func await[T any](r *Rig, events <-chan T) T {
	r.Helper()
	select {
	case event := <-events:
		return event
	case <-time.After(patience):
		r.Fatal("the backend did not answer")
		panic("unreachable")
	}
}
