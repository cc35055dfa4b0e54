package semantics

import "sync/atomic"

// memory divides Limits.Memory among its uses. The shares add up to a little more
// than the whole, since no real load fills them all at once.
type memory struct {
	// cached is what stored queues hold. Past bodyShare they keep only heads, and
	// past headShare each reads ahead only as far as its even part.
	cached               tally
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

	groups    tally
	maxGroups int64
}

// tally is an amount that queues share, and the number of queues that have some of it.
type tally struct{ total, queues atomic.Int64 }

// change takes what one queue had before, and has now.
func (t *tally) change(before, after int64) {
	t.total.Add(after - before)
	if before == 0 && after > 0 {
		t.queues.Add(1)
	} else if before > 0 && after == 0 {
		t.queues.Add(-1)
	}
}

// exceeds reports whether share is used up, and a queue that has own has its even part of it.
// So queues that came first do not keep a later one from that part.
func (t *tally) exceeds(share, own int64) bool {
	return t.total.Load() > share && own*t.queues.Load() > share
}

// groupCost is the memory that a message group takes.
const groupCost = 112

func newMemory(limits Limits) *memory {
	return &memory{
		bodyShare:     limits.Memory / 8,
		headShare:     limits.Memory / 4,
		bufferShare:   limits.Memory / 32,
		bufferedShare: limits.Memory / 4,
		writingShare:  limits.Memory / 16,
		maxGroups:     limits.Memory / 16 / groupCost,
		// A transaction must be able to hold one message of the largest size.
		uncommittedShare: max(limits.Memory/2, int64(limits.MaxMessageSize)+1<<20),
	}
}

// bufferedIsShort reports whether a subscriber with so much unacknowledged should get no more.
func (m *memory) bufferedIsShort(unacked int64) bool {
	return unacked > m.bufferedShare || unacked > m.bufferShare && m.buffered.Load() > m.bufferedShare
}

// cacheIsShort reports whether a queue that holds so much should read no further ahead.
func (m *memory) cacheIsShort(held int64) bool { return m.cached.exceeds(m.headShare, held) }

// groupsAreShort reports whether a queue with so many groups should forget some.
func (m *memory) groupsAreShort(count int) bool { return m.groups.exceeds(m.maxGroups, int64(count)) }
