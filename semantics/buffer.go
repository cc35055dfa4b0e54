package semantics

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// stallMillis is how long a full buffer may go without progress.
	stallMillis = 10_000
	// patientMillis takes its place in a patient buffer.
	patientMillis = 1000
	// smallBuffer is all that may wait in a buffer while memory is short.
	smallBuffer = 256 << 10
	// entryOverhead is what a copy costs a subscription beside its share of the message.
	entryOverhead = 96
	// roomPoll is how often a waiting publisher looks at whether it should go on waiting.
	roomPoll = 20 * time.Millisecond
)

// buffer bounds the messages of a non-durable subscription or a temporary queue, which
// are only in memory, all in the first lane. None is ever skipped: publishers wait
// while it is full, and subscribers that make no progress are closed.
type buffer struct {
	// A patient buffer closes no one, since its messages may wait for a later consumer.
	// Once stalled, it holds no one back either, and refuses senders when it overflows.
	patient, stalled bool
	overflowing      atomic.Bool

	next Position
	// waiting is in bytes, and count in messages.
	waiting int64
	count   int
	full    atomic.Bool
	stallAt int64
	room    chan struct{}
}

func (b *Broker) newBufferedQueue(topic Destination, subscription string) *queue {
	q := &queue{
		broker: b, name: topic, subscription: subscription, policy: b.settings.follow(topic),
		buffer: &buffer{}, lanes: []*lane{{next: math.MaxUint64}}, counts: b.countsOf(topic),
	}
	b.buffers.Store(q, nil)
	return q
}

// sharedCopy is a published message, and the part of its memory that one subscription answers for.
type sharedCopy struct {
	message *Message
	cost    int64
}

func (q *queue) accept(copies []sharedCopy) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return
	}
	entries, cost := make([]entry, len(copies)), int64(0)
	for i, c := range copies {
		entries[i] = entry{handle: Handle{Position: q.buffer.next}, message: c.message, cost: c.cost}
		q.buffer.next++
		q.buffer.waiting += c.message.footprint()
		cost += c.cost
		if len(q.lanes) == 1 {
			q.enqueue(q.lanes[0], &entries[i])
			continue
		}
		for _, l := range q.lanesWanting(c.message, q.lanes) {
			if l.browse == nil {
				q.enqueue(l, &entries[i])
			}
		}
	}
	if q.buffer.count += len(copies); q.name.Kind == TempQueue {
		q.unreported[accepted] += int32(len(copies))
	}
	q.hold(cost)
	q.pruneLanes()
	q.advance()
}

// waitingEntries are those of a lane, once each and in the order of their arrival.
func (l *lane) waitingEntries() []*entry {
	all := slices.Clone(l.ahead)
	for _, slot := range l.window {
		all = append(all, slot.value)
	}
	all = slices.DeleteFunc(all, func(e *entry) bool { return e.state != ready })
	slices.SortFunc(all, func(a, b *entry) int { return cmp.Compare(a.handle.Position, b.handle.Position) })
	return slices.Compact(all)
}

func (q *queue) newBufferedLane(wanted *filter) *lane {
	if q.laneIndex.Len() == 0 {
		q.laneIndex.Add(nil, q.lanes[0])
	}
	l := &lane{filter: wanted, next: math.MaxUint64}
	for _, e := range q.lanes[0].waitingEntries() {
		if wanted.Matches(e.message) {
			q.enqueue(l, e)
		}
	}
	return l
}

// pruneLanes frees a lane that no one reads of the messages that went through others.
func (q *queue) pruneLanes() {
	for _, l := range q.lanes {
		if l.size() > 2*q.buffer.count+shortLane && l.browse == nil {
			old := *l
			l.window, l.ahead = nil, nil
			for _, e := range old.waitingEntries() {
				q.enqueue(l, e)
			}
			q.unholdAll(&old)
		}
	}
}

func (q *queue) watchBuffer(progress bool) {
	b, memory := q.buffer, q.broker.memory
	full := b.waiting > memory.bufferShare || b.waiting > smallBuffer && memory.buffered.Load() > memory.bufferedShare
	wait := int64(stallMillis)
	if b.patient {
		b.stalled, wait = b.stalled && !progress, patientMillis
		full = full && !b.stalled
		b.overflowing.Store(b.waiting > memory.bufferedShare || b.waiting > smallBuffer && memory.buffered.Load() > 2*memory.bufferedShare)
	}
	if full && (progress || !b.full.Load()) {
		b.stallAt = nowMillis() + wait
		q.wakeAt(b.stallAt)
	}
	b.setFull(full)
}

func (b *buffer) setFull(full bool) {
	b.full.Store(full)
	if !full && b.room != nil {
		close(b.room)
		b.room = nil
	}
}

func (q *queue) checkStall(now int64) {
	if q.watchBuffer(false); !q.buffer.full.Load() {
		return
	}
	if q.buffer.stallAt > now {
		q.wakeAt(q.buffer.stallAt)
		return
	}
	if q.buffer.patient {
		q.buffer.stalled = true
		return
	}
	q.end(errorOf(ErrLimit, "slow subscriber: %d bytes wait on %s, and none was taken for %d s; read and acknowledge faster, or subscribe durably",
		q.buffer.waiting, q.name, stallMillis/1000))
}

// awaitRoom holds a publisher back while the buffer is full. A publisher for which
// mustGoOn is true waits only once the buffer is far past its size.
func (q *queue) awaitRoom(mustGoOn func() bool) {
	for q.buffer.full.Load() {
		q.mu.Lock()
		b := q.buffer
		if b.room == nil && b.full.Load() {
			b.room = make(chan struct{})
		}
		room, overdrawn := b.room, b.waiting > 2*q.broker.memory.bufferedShare
		q.mu.Unlock()
		if room == nil || !overdrawn && mustGoOn() {
			return
		}
		select {
		case <-room:
		case <-time.After(roomPoll):
		}
	}
}
