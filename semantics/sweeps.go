package semantics

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	firstSweepDelay = 2000
	// A sweep reads the whole queue, so the next waits sweepRest times as long as it
	// took, and at least minSweepGap milliseconds.
	sweepRest   = 20
	minSweepGap = 1000
	maxSweepGap = 600_000
	// sweepRetry follows a sweep that could not be made.
	sweepRetry = 30_000
)

// sweeps decides when a stored queue is searched for expired messages.
type sweeps struct {
	// earliest is when a waiting message may next expire; 0 is never.
	earliest atomic.Int64

	mu        sync.Mutex
	timer     *time.Timer
	notBefore int64
	// startedAt is 0 unless a sweep is under way.
	startedAt int64
	stopped   bool
}

// expectExpiry does no I/O, and may be called under any lock.
func (s *storedQueue) expectExpiry(at int64) {
	w := &s.sweeps
	if earliest := w.earliest.Load(); earliest != 0 && earliest <= at {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earliest := w.earliest.Load(); earliest == 0 || at < earliest {
		w.earliest.Store(at)
		s.armSweep()
	}
}

func (s *storedQueue) armSweep() {
	w := &s.sweeps
	if w.stopped || w.startedAt != 0 || w.earliest.Load() == 0 {
		return
	}
	wait := until(max(w.earliest.Load(), w.notBefore))
	if w.timer == nil {
		w.timer = time.AfterFunc(wait, s.sweepIfDue)
	} else {
		w.timer.Reset(wait)
	}
}

func (s *storedQueue) sweepIfDue() {
	w, now := &s.sweeps, nowMillis()
	w.mu.Lock()
	earliest := w.earliest.Load()
	due := !w.stopped && w.startedAt == 0 && earliest != 0 && max(earliest, w.notBefore) <= now
	if due {
		w.startedAt = now
		w.earliest.Store(0)
	} else {
		s.armSweep()
	}
	w.mu.Unlock()
	if !due {
		return
	}
	// A sweep leases all that it reads, which would disturb a backend's own consumers.
	switch stat, err := s.store.Stat(); {
	case err == nil && stat.Depth == 0:
		s.sweepEnded(false)
	case err != nil || stat.Foreign || s.use((*queue).startSweep) != nil:
		s.sweepEnded(true)
	}
}

func (s *storedQueue) sweepEnded(incomplete bool) {
	w, now := &s.sweeps, nowMillis()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notBefore, w.startedAt = now+min(max(minSweepGap, sweepRest*(now-w.startedAt)), maxSweepGap), 0
	if incomplete {
		w.notBefore = now + sweepRetry
		w.earliest.Store(now)
	}
	s.armSweep()
}

func (w *sweeps) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped = true; w.timer != nil {
		w.timer.Stop()
	}
}

// inherit is for a queue that an earlier run may have left messages in. Only a sweep
// can tell when they expire. On a shared backend that waits for the first consumer,
// since the queue may be there for another program.
func (s *storedQueue) inherit() {
	if !s.backend.traits.Shared {
		s.expectExpiry(nowMillis() + firstSweepDelay)
	}
}
