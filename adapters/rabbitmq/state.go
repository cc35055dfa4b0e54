package rabbitmq

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"jmsgate/semantics"
)

// state queues the reads and changes of the state, which one goroutine makes in rounds.
type state struct {
	backend *Backend
	// link both locks and publishes, so a gateway that has lost the lock cannot write.
	link *link
	wake signal
	// busy is held from a round's lock to its unlock.
	busy sync.Mutex

	mu      sync.Mutex
	changes []*change
	readers []chan error
	latest  snapshot
	// current says that the lock is held, so no other gateway has changed latest.
	current bool
}

// change is some records on their way. It holds back later ones until it is ready.
type change struct {
	records      []semantics.Record
	ready, taken bool
	outcome      chan error
}

func newState(b *Backend) *state {
	return &state{backend: b, link: &link{backend: b, purpose: "state"}, wake: newSignal()}
}

// read returns a map that no one may change.
func (s *state) read() (map[string][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current {
		return s.latest.values, nil
	}
	outcome := make(chan error, 1)
	s.readers = append(s.readers, outcome)
	s.wake.raise()
	s.mu.Unlock()
	ctx, cancel := s.backend.bounded()
	defer cancel()
	var err error
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	s.mu.Lock()
	return s.latest.values, err
}

// lastSeen does no I/O, and counts the changes that are on their way.
func (s *state) lastSeen(key string) (value []byte, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range slices.Backward(s.changes) {
		if c.records[0].Key == key {
			return c.records[0].Value, c.records[0].Value != nil
		}
	}
	value, found = s.latest.values[key]
	return value, found
}

// reserve gives records their place in the order of changes.
func (s *state) reserve(records []semantics.Record) *change {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &change{records: records, outcome: make(chan error, 1)}
	s.changes = append(s.changes, c)
	return c
}

func (s *state) release(c *change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.ready = true
	s.wake.raise()
}

// withdraw reports whether the change is sure never to be stored.
func (s *state) withdraw(c *change) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes = slices.DeleteFunc(s.changes, func(other *change) bool { return other == c })
	s.wake.raise()
	return !c.taken
}

func (s *state) write(ctx context.Context, c *change) error {
	s.release(c)
	select {
	case err := <-c.outcome:
		return err
	case <-ctx.Done():
		cause := cmp.Or(s.backend.dialer.alarm.cause(), context.Cause(ctx))
		if s.withdraw(c) {
			return refused(cause)
		}
		return cause
	}
}

// note writes a key of the adapter's own. Under an alarm that happens later, so
// that consumers can still start and clear it.
func (s *state) note(key string, value []byte) error {
	ctx, cancel := s.backend.bounded()
	defer cancel()
	c := s.reserve([]semantics.Record{{Key: key, Value: value}})
	s.release(c)
	_, err := s.backend.dialer.alarm.awaitUnlessRaised(ctx, c.outcome)
	if err != nil {
		s.withdraw(c)
	}
	return err
}

func (s *state) hasWork() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.readers) > 0 || len(s.changes) > 0 && s.changes[0].ready
}

// begin answers the readers, and takes the changes that are ready.
func (s *state) begin(found snapshot) (taken []*change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest, s.current = found, true
	s.answerReaders(nil)
	return s.takeReady()
}

func (s *state) takeReady() (taken []*change) {
	for _, c := range s.changes {
		if !c.ready {
			break
		}
		c.taken, taken = true, append(taken, c)
	}
	return taken
}

func (s *state) answerReaders(err error) {
	for _, reader := range s.readers {
		reader <- err
	}
	s.readers = nil
}

// conclude ends a round. stored is nil if it failed.
func (s *state) conclude(taken []*change, stored *snapshot, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current = false; stored != nil {
		s.latest = *stored
	}
	s.changes = slices.DeleteFunc(s.changes, func(c *change) bool { return slices.Contains(taken, c) })
	for _, c := range taken {
		c.outcome <- err
	}
}

// fail refuses all that waits, when the state cannot be read for a lasting reason.
func (s *state) fail(cause error) {
	s.mu.Lock()
	s.answerReaders(cause)
	taken := s.takeReady()
	s.mu.Unlock()
	s.conclude(taken, nil, refused(cause))
}

// finish waits for the round under way, unless an alarm has stopped it.
func (s *state) finish() {
	idle := make(chan error, 1)
	go func() {
		s.busy.Lock()
		defer s.busy.Unlock()
		idle <- nil
	}()
	_, _ = s.backend.dialer.alarm.awaitUnlessRaised(s.backend.life, idle) // Close goes on either way
}
