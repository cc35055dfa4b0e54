package semantics

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
)

// bundle makes one consumer of several, each on a queue or subscription of its own.
// The parts share one credit and one sequence of tags, in the order of delivery.
type bundle struct {
	// whole is what the front end knows.
	whole *Consumer

	// mu comes after a queue's lock.
	mu              sync.Mutex
	parts           []*Consumer
	sources         map[Destination]bool
	started, closed bool
	// Tags up to limit may be given. starved wait in line for it to rise.
	lastTag, limit uint64
	starved        []*Consumer
	// partOf has the outstanding deliveries, of which none is before oldest.
	partOf map[uint64]*Consumer
	oldest uint64
	// busy counts them by part.
	busy map[*Consumer]int
	// answered counts the deliveries whose credit returns at the session's next flush.
	answered  int
	lastGrant uint64
	undrained map[*Consumer]bool
}

func newBundle(whole *Consumer) *bundle {
	b := &bundle{whole: whole, sources: map[Destination]bool{}, partOf: map[uint64]*Consumer{}, busy: map[*Consumer]int{}, oldest: 1, limit: uint64(whole.prefetch)}
	if whole.credited || whole.mode == AutoAck {
		b.limit = whole.granted
	}
	return b
}

// newPart returns nil if the bundle has that source already.
func (b *bundle) newPart(from Destination) *Consumer {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || b.sources[from] {
		return nil
	}
	b.sources[from] = true
	return &Consumer{terms: b.whole.terms, bundle: b, granted: math.MaxUint64}
}

// add takes a part that has been attached. It may be called from any goroutine.
func (b *bundle) add(part *Consumer) {
	b.mu.Lock()
	started, closed := b.started, b.closed
	if !closed {
		b.parts = append(b.parts, part)
	}
	b.mu.Unlock()
	if closed {
		part.abandon()
	} else if started {
		part.supply.start()
	}
}

func (b *bundle) start() {
	for _, part := range b.change(func() { b.started = true }) {
		part.supply.start()
	}
}

func (b *bundle) release() {
	for _, part := range b.change(func() {}) {
		part.supply.release()
	}
}

func (b *bundle) answer(tag uint64, outcome Outcome, tx *Transaction) (err error) {
	for _, d := range b.takeCovered(tag) {
		err = cmp.Or(d.part.supply.answer(d.tag, outcome, tx), err)
	}
	b.whole.session.touch(b.whole)
	return err
}

// change calls do under the lock, and returns the parts at that moment.
func (b *bundle) change(do func()) []*Consumer {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
	return slices.Clip(b.parts)
}

// dealer is a part's queue or proxy.
type dealer interface {
	takeFor(c *Consumer, now int64) *entry
}

// serve is called under the dealer's lock.
func (b *bundle) serve(part *Consumer, from dealer, now int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lastTag >= b.limit {
		if !part.starved {
			part.starved, b.starved = true, append(b.starved, part)
		}
		return false
	}
	e := from.takeFor(part, now)
	if e == nil {
		return false
	}
	b.lastTag++
	if part.mode != AutoAck {
		b.partOf[b.lastTag] = part
		b.busy[part]++
	}
	part.stage(e, b.lastTag)
	part.handOver()
	return true
}

// refresh passes new credit to the parts that wait for it, in turn.
func (b *bundle) refresh() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.whole.credited && b.whole.mode != AutoAck {
		b.limit = uint64(max(int64(b.limit)+int64(b.answered), 0))
	}
	for b.answered = 0; len(b.starved) > 0 && b.lastTag < b.limit; {
		part := b.starved[0]
		part.starved, b.starved = false, b.starved[1:]
		b.mu.Unlock()
		part.supply.refresh()
		b.mu.Lock()
	}
}

// routed is a delivery, by the part that made it.
type routed struct {
	part *Consumer
	tag  uint64
}

// takeCovered takes the deliveries that an outcome for tag covers.
func (b *bundle) takeCovered(tag uint64) (covered []routed) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.partOf[tag] == nil {
		return nil
	}
	first := tag
	if b.whole.mode == CumulativeAck {
		first = b.oldest
	}
	for t := first; t <= tag; t++ {
		if part := b.partOf[t]; part != nil {
			covered = append(covered, routed{part, t})
			delete(b.partOf, t)
			if b.busy[part]--; b.busy[part] == 0 {
				delete(b.busy, part)
			}
		}
	}
	for b.oldest <= b.lastTag && b.partOf[b.oldest] == nil {
		b.oldest++
	}
	b.answered += len(covered)
	return covered
}

// restore puts back deliveries that were taken.
func (b *bundle) restore(part *Consumer, taken []delivery) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range taken {
		b.partOf[d.tag], b.oldest = part, min(b.oldest, d.tag)
		b.busy[part]++
	}
	b.answered -= len(taken)
}

// find takes the oldest, since a message that was sent to several queues has one id in all.
func (b *bundle) find(messageID []byte) (tag uint64, found bool) {
	var first routed
	b.change(func() { first = routed{b.partOf[b.oldest], b.oldest} })
	if first.part == nil {
		return 0, false
	}
	if tag, found = first.part.Find(messageID); found && tag == first.tag {
		return tag, true
	}
	var busy []*Consumer
	b.change(func() { busy = slices.Collect(maps.Keys(b.busy)) })
	for _, part := range busy {
		if other, ok := part.Find(messageID); ok && (!found || other < tag) {
			tag, found = other, true
		}
	}
	return tag, found
}

func (b *bundle) setCredit(throughTag, grant uint64) {
	b.change(func() { b.limit, b.lastGrant, b.undrained = throughTag, grant, nil })
}

func (b *bundle) drain(grant uint64) {
	parts := b.change(func() {
		if b.lastGrant != grant || b.closed {
			return
		}
		b.undrained = map[*Consumer]bool{}
		for _, part := range b.parts {
			b.undrained[part] = true
		}
		b.endDrainIfDone()
	})
	for _, part := range parts {
		part.supply.drain(0) // a part has no grants of its own
	}
}

// partDrained reports whether the drain needs no more of a part.
func (b *bundle) partDrained(part *Consumer, exhausted bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.undrained == nil {
		return true
	}
	if exhausted {
		delete(b.undrained, part)
	}
	b.endDrainIfDone()
	return !b.undrained[part]
}

func (b *bundle) endDrainIfDone() {
	if len(b.undrained) == 0 || b.lastTag >= b.limit {
		b.whole.session.outbox.push([]Event{{Consumer: b.whole, Tag: b.limit, Exhausted: true, part: b.whole}})
		b.limit, b.undrained = b.lastTag, nil
	}
}
