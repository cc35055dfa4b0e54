package embedded

import (
	"fmt"
	"sync"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// store is a log of messages at dense positions, and a cursor over it.
type store struct {
	backend *Backend
	id      uint64
	name    semantics.Destination

	// Only the writer changes end, marks and deleted, so it reads them without mu.
	mu      sync.Mutex
	end     uint64 // what lies below is as durable as its batch asked
	cursor  cursor.Cursor
	marks   map[uint64]semantics.Attempts
	deleted bool
	claim   *source

	ledger
}

// ledger is what the writer alone knows about a store.
type ledger struct {
	arrival *arrival // what the commit at hand adds, if anything
	acked   bool     // the commit at hand has changed the cursor

	// No message at or past each of these ends is of that sort.
	persistentEnd, transientEnd, bodyListEnd uint64

	trimmed     uint64 // no chunk ends below it
	messageSize uint64 // a guess at the bytes that a message takes in a chunk
}

func newStore(b *Backend, id uint64, name semantics.Destination) *store {
	return &store{backend: b, id: id, name: name, ledger: ledger{messageSize: 1 * kib}}
}

// Open implements semantics.Store.
func (s *store) Open(watcher semantics.Watcher) (semantics.Source, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkUsable(); err != nil {
		return nil, err
	}
	if s.claim != nil {
		return nil, fmt.Errorf("%s is %w", s.name, semantics.ErrClaimed)
	}
	s.claim = &source{store: s, watcher: watcher}
	return s.claim, nil
}

// Accepts implements semantics.Store.
func (s *store) Accepts(*semantics.Message) error { return nil }

// Stat implements semantics.Store.
func (s *store) Stat() (semantics.Stat, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkUsable(); err != nil {
		return semantics.Stat{}, err
	}
	return semantics.Stat{Depth: int64(s.end - s.cursor.Count())}, nil
}

// Delete implements semantics.Store. It waits for the writer, so a done function
// or a Watcher must not call it.
func (s *store) Delete() error {
	b := s.backend
	result := make(chan error, 1)
	b.mu.Lock()
	if b.stores[s.name] == s {
		delete(b.stores, s.name)
	}
	b.inbox.put(request{remove: s, done: func(err error) { result <- err }})
	b.mu.Unlock()
	return <-result
}

// checkUsable requires mu.
func (s *store) checkUsable() error {
	if s.deleted {
		return fmt.Errorf("%s was deleted: %w", s.name, semantics.ErrGone)
	}
	if s.backend.inbox.isClosed() {
		return errClosed
	}
	if failure := s.backend.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (s *store) watcher() semantics.Watcher {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claim == nil {
		return nil
	}
	return s.claim.watcher
}

// endClaim tells the watcher, if there is one, that its claim is lost.
func (s *store) endClaim(cause error) {
	s.mu.Lock()
	claim := s.claim
	s.claim = nil
	s.mu.Unlock()
	if claim != nil {
		claim.watcher.Lost(cause)
	}
}

// source is a claim on a store. Its Handles carry a body id as their Token.
type source struct {
	store   *store
	watcher semantics.Watcher
}

// Close implements semantics.Source.
func (c *source) Close() {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if c.store.claim == c {
		c.store.claim = nil
	}
}
