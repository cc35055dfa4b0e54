package semantics

import "sync/atomic"

// memory divides Limits.Memory among its uses. The shares add up to a little more
// than the whole, since no real load fills them all at once.
type memory struct {
	// cached is what stored queues hold. Past bodyShare they keep only heads, and
	// past headShare they read ahead only a little.
	cached               atomic.Int64
	bodyShare, headShare int64

	// buffered is what non-durable subscriptions hold. Each may have bufferShare
	// waiting, until together they reach bufferedShare.
	buffered                   atomic.Int64
	bufferShare, bufferedShare int64

	// writing is what sessions have handed in and the backend has not yet stored.
	writing      atomic.Int64
	writingShare int64

	uncommitted      atomic.Int64
	uncommittedShare int64
}

func newMemory(limits Limits) *memory {
	return &memory{
		bodyShare:     limits.Memory / 8,
		headShare:     limits.Memory / 4,
		bufferShare:   limits.Memory / 32,
		bufferedShare: limits.Memory / 4,
		writingShare:  limits.Memory / 16,
		// A transaction must be able to hold one message of the largest size.
		uncommittedShare: max(limits.Memory/2, int64(limits.MaxMessageSize)+1<<20),
	}
}
