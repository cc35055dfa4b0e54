package rig

import (
	"errors"
	"fmt"
	"sync"

	"jmsgate/semantics"
)

// Fault is what becomes of one batch.
type Fault int

// The faults that the backend contract allows. All but Refused report that the outcome is unknown.
const (
	NoFault Fault = iota
	// Refused is not stored, and the backend says so.
	Refused
	FailedUnstored
	FailedStored
	// FailedHalfSent stores the first half of the sends, and nothing of an atomic batch.
	FailedHalfSent
	// FailedHalfAcked stores all but half of the acknowledgements, and all of an atomic batch.
	FailedHalfAcked
)

func (f Fault) String() string {
	return [...]string{"no fault", "refused", "unknown, not stored", "unknown, stored", "unknown, half sent", "unknown, half acknowledged"}[f]
}

// FaultCause is in the text of every injected error.
const FaultCause = "injected fault"

// NotAtomic names a backend that, in memory, stands in for RabbitMQ: it is shared,
// and a fault can split any batch.
const NotAtomic = "loose"

// Faults stands between a broker and its backends. It passes batches on, but for
// those that a test picks.
type Faults struct {
	mu   sync.Mutex
	only string
	pick func(*semantics.Batch) Fault
	// names maps each semantics.Store to its name as text.
	names sync.Map
}

// RefuseSendsTo refuses from now on each batch that has a send to that store.
func (f *Faults) RefuseSendsTo(destination string) {
	f.Inject(func(batch *semantics.Batch) Fault {
		for _, send := range batch.Sends {
			for _, store := range send.To {
				if name, _ := f.names.Load(store); name == destination {
					return Refused
				}
			}
		}
		return NoFault
	})
}

// Inject has pick judge each batch from now on, one at a time. Nil ends the faults.
func (f *Faults) Inject(pick func(*semantics.Batch) Fault) { f.InjectOn("", pick) }

// InjectOn is Inject for the batches of one backend.
func (f *Faults) InjectOn(backend string, pick func(*semantics.Batch) Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.only, f.pick = backend, pick
}

func (f *Faults) of(backend string, batch *semantics.Batch) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pick == nil || f.only != "" && f.only != backend {
		return NoFault
	}
	return f.pick(batch)
}

type faultyBackend struct {
	semantics.Backend
	name   string
	faults *Faults
}

func (f faultyBackend) Traits() semantics.Traits {
	traits := f.Backend.Traits()
	if f.name == NotAtomic {
		traits.Atomic, traits.Shared = false, true
	}
	return traits
}

func (f faultyBackend) Declare(name semantics.Destination) (semantics.Store, error) {
	store, err := f.Backend.Declare(name)
	if err == nil {
		f.faults.names.Store(store, name.String())
	}
	return store, err
}

// Apply puts an empty batch in the place of one that is not stored, which keeps the outcomes in order.
func (f faultyBackend) Apply(batch *semantics.Batch, done func(error)) {
	switch fault := f.faults.of(f.name, batch); fault {
	case NoFault:
		f.Backend.Apply(batch, done)
	case Refused:
		f.Backend.Apply(&semantics.Batch{}, func(error) { done(fmt.Errorf("%w: %s", semantics.ErrRefused, FaultCause)) })
	default:
		f.Backend.Apply(f.storedPart(*batch, fault), func(error) { done(errors.New(FaultCause)) })
	}
}

func (f faultyBackend) storedPart(batch semantics.Batch, fault Fault) *semantics.Batch {
	splits := !batch.Atomic || !f.Traits().Atomic
	switch {
	case fault == FailedHalfSent && splits:
		return &semantics.Batch{Sends: batch.Sends[:len(batch.Sends)/2], Sync: true}
	case fault == FailedHalfSent || fault == FailedUnstored:
		return &semantics.Batch{}
	case fault == FailedHalfAcked && splits:
		batch.Acks = batch.Acks[:len(batch.Acks)/2]
	}
	return &batch
}
