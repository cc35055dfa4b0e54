package semantics

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"
)

// idleQueueTime is the least time that an empty queue goes unused before it is removed.
const idleQueueTime = 2 * time.Minute

// pins keep a queue from being removed while someone may yet send to it, since a
// backend drops what is sent to a deleted store.
type pins struct {
	// count is negative once the queue is being removed.
	count atomic.Int64
	used  atomic.Bool
}

func (p *pins) pin() bool {
	for {
		count := p.count.Load()
		if count < 0 {
			return false
		}
		if p.count.CompareAndSwap(count, count+1) {
			return true
		}
	}
}

func (p *pins) unpin() {
	p.used.Store(true)
	p.count.Add(-1)
}

// keepRemovingIdle removes the queues that are empty and long unused, such as those named for
// one reply. No client can tell, since a queue is made on first use. It leaves shared
// backends alone, where other programs may rely on the queue.
func (b *Broker) keepRemovingIdle() {
	for pause(b.stop, idleQueueTime) {
		b.removeIdle()
	}
}

func (b *Broker) removeIdle() {
	b.mu.RLock()
	queues := slices.Collect(maps.Values(b.queues))
	b.mu.RUnlock()
	for _, q := range queues {
		if isClosed(b.stop) {
			return
		}
		if q.backend.traits.Shared || q.paused.Load() || q.pins.used.Swap(false) {
			continue
		}
		// Whoever fails to pin the queue waits for this, and then finds it again or makes it anew.
		if err := b.change(q.name, func(Destination) error { return b.removeIfUnused(q) }); err != nil {
			b.log.Error("cannot remove an idle queue", "destination", q.name.String(), "cause", err)
			return
		}
	}
}

func (b *Broker) removeIfUnused(q *storedQueue) error {
	if !q.pins.count.CompareAndSwap(0, -1) {
		return nil
	}
	busy := q.inUse()
	stat, err := q.store.Stat()
	if busy || err != nil || stat.Depth > 0 {
		q.pins.used.Store(busy)
		q.pins.count.Store(0)
		return err
	}
	return b.removeQueue(q, errorOf(ErrNotFound, "%s was idle, and has been removed", q.name))
}
