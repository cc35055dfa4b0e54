package bench

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
)

// ledger follows how far one producer's messages have been delivered. It has a
// lane for each audience: one for all the consumers that compete on a queue, or
// one for each consumer that has its own subscription or selector.
type ledger struct {
	lanes  []atomic.Int64 // the first sequence that each still waits for
	wanted atomic.Int64   // the progress that the producer waits for
	wake   chan struct{}
	shared *arrivals // only where consumers compete
	keys   []keyState
}

func newLedger(o Options, window int64) *ledger {
	l := &ledger{wake: make(chan struct{}, 1), keys: make([]keyState, o.keys())}
	if o.keys() > 0 || o.reorders() || o.Consumers > 1 && !o.FanOut && !o.Selectors {
		l.lanes = make([]atomic.Int64, 1)
		l.shared = &arrivals{bits: make([]uint64, window/64+1)}
		return l
	}
	l.lanes = make([]atomic.Int64, o.Consumers)
	for i := range l.lanes {
		l.lanes[i].Store(firstSequence(o, i))
	}
	return l
}

// firstSequence is the first message that is meant for a consumer.
func firstSequence(o Options, consumer int) int64 {
	if o.Selectors {
		return int64(consumer)
	}
	return 0
}

// delivered returns the first sequence that some audience has not received.
func (l *ledger) delivered() int64 {
	least := int64(math.MaxInt64)
	for i := range l.lanes {
		least = min(least, l.lanes[i].Load())
	}
	return least
}

// record takes what one of the competing consumers got in one read.
func (l *ledger) record(sequences []int64) (repeated int64, ok bool) {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	for _, sequence := range sequences {
		if first := l.shared.mark(sequence); !first {
			return sequence, false
		}
	}
	l.advance(0, l.shared.missing)
	return 0, true
}

// advance tells the producer how far a lane has come.
func (l *ledger) advance(lane int, next int64) {
	before := l.lanes[lane].Swap(next)
	if wanted := l.wanted.Load(); before < wanted && wanted <= next {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// await returns when every message before the sequence has been delivered.
func (l *ledger) await(ctx context.Context, sequence int64) error {
	l.wanted.Store(sequence)
	for l.delivered() < sequence {
		select {
		case <-l.wake:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// arrivals records which messages competing consumers have received. A ring is
// enough, since a producer never runs more than its window past missing.
type arrivals struct {
	mu      sync.Mutex
	missing int64 // the first sequence that has not arrived
	bits    []uint64
}

// mark says whether this is the message's first arrival.
func (a *arrivals) mark(sequence int64) (first bool) {
	word, bit := a.locate(sequence)
	if sequence < a.missing || *word&bit != 0 {
		return false
	}
	*word |= bit
	for word, bit = a.locate(a.missing); *word&bit != 0; word, bit = a.locate(a.missing) {
		*word &^= bit
		a.missing++
	}
	return true
}

func (a *arrivals) locate(sequence int64) (word *uint64, bit uint64) {
	return &a.bits[sequence/64%int64(len(a.bits))], 1 << (sequence % 64)
}
