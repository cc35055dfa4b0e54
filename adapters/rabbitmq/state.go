package rabbitmq

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// state is kept in one queue, as a snapshot and the changes since. Any gateway appends
// changes, with no lock. To read them takes a round, which leases all under a lock and
// leaves a new snapshot. A round also comes when the changes outweigh the snapshot.
type state struct {
	backend *Backend
	// writer tells this gateway's changes from those of others.
	writer uint64
	// link both locks and publishes snapshots, so a gateway that has lost the lock cannot.
	link                  *link
	wakeWriter, wakeRound signal
	// busy is held from a round's lock to its unlock.
	busy sync.Mutex
	// probed gets what the first round learns of the delivery limit.
	probed    chan error
	hasProbed bool // belongs to the rounds

	mu      sync.Mutex
	changes []*change
	readers []chan error
	// latest is what the last round found, and recent what this gateway has stored since.
	latest map[string][]byte
	recent map[string]written
	// stored is the serial of the last changes that were confirmed.
	stored uint64
	// debt weighs the changes since the last round, and snapshotSize what that round left.
	debt, snapshotSize int
	// publishing says that a round has read the state, and has not ended.
	publishing bool
}

// written is nil in value for a deletion.
type written struct {
	value  []byte
	serial uint64
}

func newState(b *Backend) *state {
	return &state{
		backend: b, writer: rand.Uint64(), link: &link{backend: b, purpose: "state"}, recent: map[string]written{},
		wakeWriter: newSignal(), wakeRound: newSignal(), probed: make(chan error, 1),
	}
}

// refresh returns when all that any gateway stored before the call is known here.
func (s *state) refresh() error {
	ctx, cancel := s.backend.bounded()
	defer cancel()
	outcome := make(chan error, 1)
	s.mu.Lock()
	s.readers = append(s.readers, outcome)
	s.mu.Unlock()
	s.wakeRound.raise()
	for {
		raised, err := s.backend.dialer.alarm.awaitUnlessRaised(ctx, outcome)
		if !raised || s.isPublishing() { // an alarm stops that round, but every other writer too
			return err
		}
		select {
		case err := <-outcome:
			return err
		default:
		}
		if !pause(ctx, doubtDelay) {
			return context.Cause(ctx)
		}
	}
}

// catchUp is refresh for keys that only another gateway of the fleet could have changed.
func (s *state) catchUp() error {
	if !s.backend.options.Fleet {
		return nil
	}
	return s.refresh()
}

func (s *state) isPublishing() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.publishing
}

// under does no I/O. It leaves kind out of the keys that it returns.
func (s *state) under(kind, prefix string) map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, prefix := map[string][]byte{}, kind+prefix
	take := func(key string) {
		if strings.HasPrefix(key, prefix) {
			if value := s.valueOf(key); value != nil {
				found[key[len(kind):]] = bytes.Clone(value)
			}
		}
	}
	for key := range s.latest {
		take(key)
	}
	for key := range s.recent {
		take(key)
	}
	return found
}

func (s *state) valueOf(key string) []byte {
	if own, found := s.recent[key]; found {
		return own.value
	}
	return s.latest[key]
}

// lastSeen does no I/O, and counts the notes that are on their way.
func (s *state) lastSeen(key string) (value []byte, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range slices.Backward(s.changes) {
		if c.records[0].Key == key {
			return c.records[0].Value, c.records[0].Value != nil
		}
	}
	value = s.valueOf(key)
	return value, value != nil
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
