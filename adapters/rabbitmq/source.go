package rabbitmq

import (
	"context"
	"sync"
	"time"

	"jmsgate/semantics"
)

// source is a claim on a queue. It outlasts its attachments to the broker.
//
// Its goroutines: run makes all calls on the consuming channels, receive takes each
// consumer's deliveries, keep publishes to the held queue, and notify calls the
// watcher. None holds mu across network I/O.
type source struct {
	store   *store
	backend *Backend
	link    *link
	watcher semantics.Watcher
	// lockedOn is the connection that last took the lock. It belongs to run.
	lockedOn *connection
	tenure   tenure
	// life ends when the claim is lost.
	life      context.Context
	end       context.CancelCauseFunc
	work      signal // for run
	news      signal // for notify
	toldOfEnd chan struct{}
	released  chan struct{}

	mu sync.Mutex
	// changed wakes the calls of Read.
	changed sync.Cond
	// attached is nil while the broker is out of reach.
	attached *attachment
	ledger   ledger
	marks    marks
	// told is the first position that the watcher has not heard of.
	told semantics.Position
	// retained counts the batches on their way that name this source.
	retained int
	closing  bool
	closedAt time.Time
	finished bool
	// flushes wait until all acks and marks have reached the broker.
	flushes []chan struct{}
	// recountsAsked and recountsDone number the requests for a recount.
	recountsAsked, recountsDone uint64
	catchingUp                  bool
}

func newSource(s *store, watcher semantics.Watcher) *source {
	src := &source{
		store: s, backend: s.backend, watcher: watcher, work: newSignal(), news: newSignal(),
		toldOfEnd: make(chan struct{}), released: make(chan struct{}),
	}
	src.life, src.end = context.WithCancelCause(s.backend.life)
	src.changed.L = &src.mu
	src.ledger.scratch = &s.backend.scratch
	return src
}

// Close implements semantics.Source. The next Open waits for what remains to be done.
func (s *source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.closing, s.closedAt = true, time.Now()
	}
	s.changed.Broadcast()
	s.work.raise()
}

func (s *source) lose(cause error) { s.end(cause) }

// lostCause is nil for a claim that is held, or was given up.
func (s *source) lostCause() error {
	if cause := context.Cause(s.life); cause != errReleased { //nolint:errorlint // never wrapped
		return cause
	}
	return nil
}

func (s *source) isEnding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unusable() != nil
}

func (s *source) unusable() error {
	if cause := context.Cause(s.life); cause != nil {
		return cause
	}
	if s.closing {
		return errReleased
	}
	return nil
}

func (s *source) retain() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.unusable()
	if err == nil {
		s.retained++
	}
	return err
}

func (s *source) letGo() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retained--; s.closing {
		s.work.raise()
	}
}

// acknowledge takes the leading acks that name this source, and returns the rest.
func (s *source) acknowledge(acks []semantics.Ack) []semantics.Ack {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for ; len(acks) > 0 && acks[0].Source == s; acks = acks[1:] {
		e := s.ledger.find(acks[0].Handle.Position)
		if e == nil {
			continue
		}
		s.marks.set(e, semantics.Attempts{})
		s.ledger.settle(e, now)
	}
	if a := s.attached; a != nil && a.needsPrompting() {
		s.work.raise()
	}
	return acks
}

// mark ignores a batch that a later one has overtaken.
func (s *source) mark(at semantics.Position, attempts semantics.Attempts, serial uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.ledger.find(at); e != nil && serial >= e.markSerial {
		e.markSerial = serial
		s.marks.set(e, attempts)
		s.work.raise()
	}
}

func (s *source) requestFlush() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return s.released
	}
	flushed := make(chan struct{})
	s.flushes = append(s.flushes, flushed)
	s.work.raise()
	return flushed
}
