package rig

import (
	"errors"
	"fmt"
	"sync"

	"jmsgate/semantics"
)

// Fault is what becomes of one batch.
type Fault int

// The faults that the backend contract allows.
const (
	NoFault Fault = iota
	// Refused is not stored, and the backend says so.
	Refused
	// FailedUnstored and FailedStored both report that the outcome is unknown.
	FailedUnstored
	FailedStored
)

// FaultCause is in the text of every injected error.
const FaultCause = "injected fault"

// FaultyBackend passes batches on, but for those that a test picks.
type FaultyBackend struct {
	semantics.Backend

	mu   sync.Mutex
	pick func(*semantics.Batch) Fault
}

// Inject has pick judge each batch from now on, one at a time. Nil ends the faults.
func (f *FaultyBackend) Inject(pick func(*semantics.Batch) Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pick = pick
}

func (f *FaultyBackend) faultOf(batch *semantics.Batch) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pick == nil {
		return NoFault
	}
	return f.pick(batch)
}

// Apply implements semantics.Backend. An empty batch takes the place of one that
// is not stored, which keeps the outcomes in order.
func (f *FaultyBackend) Apply(batch *semantics.Batch, done func(error)) {
	switch f.faultOf(batch) {
	case NoFault:
		f.Backend.Apply(batch, done)
	case Refused:
		f.Backend.Apply(&semantics.Batch{}, func(error) { done(fmt.Errorf("%w: %s", semantics.ErrRefused, FaultCause)) })
	case FailedUnstored:
		f.Backend.Apply(&semantics.Batch{}, func(error) { done(errors.New(FaultCause)) })
	case FailedStored:
		f.Backend.Apply(batch, func(error) { done(errors.New(FaultCause)) })
	}
}
