package semantics

import (
	"sync"
	"sync/atomic"
)

// event is something that happens to a message, and is counted.
type event uint8

const (
	// The first four are the fates of a message that leaves its queue.
	acknowledged event = iota
	buried
	lapsed
	removed

	accepted
	delivered
	redelivered
	eventKinds
)

// counts are those of a destination or a backend. The hot path adds to them by batch.
type counts struct {
	by [eventKinds]atomic.Int64
	// total, unless nil, gets all that these do.
	total *counts
}

func (c *counts) add(what event, n int64) {
	for ; c != nil && n != 0; c = c.total {
		c.by[what].Add(n)
	}
}

func (c *counts) read() Counters {
	return Counters{
		Sent: c.by[accepted].Load(), Delivered: c.by[delivered].Load(), Redelivered: c.by[redelivered].Load(),
		Acknowledged: c.by[acknowledged].Load(), DeadLetters: c.by[buried].Load(), Expired: c.by[lapsed].Load(), Removed: c.by[removed].Load(),
	}
}

func (c Counters) left() int64 { return c.Acknowledged + c.DeadLetters + c.Expired + c.Removed }

// unreported is what a queue has counted under its lock, and not yet added to its counts.
type unreported [eventKinds]int32

func (q *queue) reportCounts() {
	if q.unreported == (unreported{}) {
		return
	}
	for what, n := range q.unreported {
		q.counts.add(event(what), int64(n))
	}
	if q.stored != nil && [accepted]int32(q.unreported[:]) != [accepted]int32{} {
		q.stored.gauge.filledAt.Store(0)
	}
	q.unreported = unreported{}
}

// count follows the storing of the work's sends.
func (w *work) count() {
	for i := range w.plan.parts {
		for targets := w.plan.parts[i].targets; len(targets) > 0; {
			run := 1
			for run < len(targets) && targets[run] == targets[0] {
				run++
			}
			if s := targets[0].queue; s != nil {
				s.noteStored(int64(run))
			}
			targets = targets[run:]
		}
	}
	for _, run := range w.published.runs {
		w.published.broker.countsOf(run.topic).add(accepted, run.count)
	}
}

func (s *storedQueue) noteStored(n int64) {
	if s.subscription == "" {
		s.counts.add(accepted, n)
	} else {
		s.counts.by[accepted].Add(n) // the total has them from the topic
	}
	if s.gauge.filledAt.Load() == 0 {
		s.gauge.filledAt.Store(nowMillis())
	}
}

// publications are the messages that a work sends to topics.
type publications struct {
	broker *Broker
	runs   []publication
}

type publication struct {
	topic Destination
	count int64
}

func (p *publications) note(b *Broker, to Destination) {
	if to.Kind != Topic {
		return
	}
	if n := len(p.runs); n == 0 || p.runs[n-1].topic != to {
		p.broker, p.runs = b, append(p.runs, publication{topic: to})
	}
	p.runs[len(p.runs)-1].count++
}

func (p *publications) emptied() publications { return publications{runs: emptied(p.runs)} }

// maxTopicCounts is the number of topics whose counts are certainly kept.
const maxTopicCounts = 10_000

// topicCounts are those of the topics that were used last. When recent is full it takes
// the place of earlier, so endless names take bounded memory.
type topicCounts struct {
	mu              sync.Mutex
	recent, earlier map[Destination]*counts
}

// countsOf is for a destination that has no store.
func (b *Broker) countsOf(name Destination) *counts {
	if name.Kind != Topic {
		return &counts{total: &b.backendOf(name).watch.counts}
	}
	t := &b.topicCounts
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.recent[name]
	if c != nil {
		return c
	}
	if c = t.earlier[name]; c == nil {
		c = &counts{total: &b.backendOf(name).watch.counts}
	}
	if delete(t.earlier, name); t.recent == nil || len(t.recent) >= maxTopicCounts {
		t.recent, t.earlier = map[Destination]*counts{}, t.recent
	}
	t.recent[name] = c
	return c
}

func (t *topicCounts) read() map[Destination]Counters {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make(map[Destination]Counters, len(t.recent)+len(t.earlier))
	for _, part := range [...]map[Destination]*counts{t.recent, t.earlier} {
		for name, c := range part {
			all[name] = c.read()
		}
	}
	return all
}
