package semantics

import (
	"sync"
	"sync/atomic"
)

// recountMillis is how often a backlog is compared with its store, which native
// clients, delayed messages and dead letters change without its knowledge.
const recountMillis = 1000

// fleetShare divides the room that is left among the members of a fleet, with some to spare.
const fleetShare = 32

// backlog enforces Policy.MaxBacklog for one store. It counts by itself, and asks the
// store before it refuses.
type backlog struct {
	// waiting counts the messages that are let in and not acknowledged; unstored, those
	// of them that are still in a transaction or on their way.
	waiting, unstored atomic.Int64

	mu        sync.Mutex
	recountAt int64
	// share is the count at which a member of a fleet looks again, since the others fill the store too.
	share int64
}

// reserve lets one more message in, and appends to held what it must release once stored.
// feeds hold messages that are yet to be copied to the store.
func (s *storedQueue) reserve(held *[]*backlog, feeds []*pump, now int64) error {
	b, limit := &s.backlog, int64(s.policy.get().MaxBacklog)
	if limit == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting.Load() >= min(limit, b.share) || b.recountAt <= now {
		if err := s.recount(feeds); err != nil {
			return errorOf(ErrUnavailable, "cannot count the messages of %s: %w", s, err)
		}
		if waiting := b.waiting.Load(); s.broker.fleet == nil {
			b.share = limit
		} else {
			b.share = waiting + (limit-waiting)/fleetShare
		}
	}
	if b.waiting.Load() >= limit {
		return errorOf(ErrFull, "%s is full: its max_backlog is %d messages", s, limit)
	}
	b.waiting.Add(1)
	b.unstored.Add(1)
	*held = append(*held, b)
	return nil
}

// recount corrects the count only as far as the store proves it wrong, since messages come and go meanwhile.
func (s *storedQueue) recount(feeds []*pump) error {
	b := &s.backlog
	before, most := b.waiting.Load(), b.unstored.Load()
	for _, p := range feeds {
		stat, err := s.broker.fleet.stat(p.feed.target)
		if err != nil {
			return err
		}
		most += stat.Depth
	}
	stat, err := s.broker.fleet.stat(s.target)
	if err != nil {
		return err
	}
	after, least := b.waiting.Load(), int64(0)
	if !stat.Estimated || b.recountAt == 0 {
		least = max(stat.Depth-(before-after), 0)
	}
	b.waiting.Add(min(max(after, least), most+stat.Depth) - after)
	b.recountAt = nowMillis() + recountMillis
	return nil
}

// freeBacklog notes that a message is being acknowledged.
func (q *queue) freeBacklog() {
	if q.stored != nil && q.policy.get().MaxBacklog > 0 {
		q.stored.backlog.waiting.Add(-1)
	}
}

// makeRoom reserves a place for m in each store that it goes to.
func (s *Session) makeRoom(m *Message, tx *Transaction) (err error) {
	if !s.broker.settings.Load().limitsBacklogs {
		return nil
	}
	w := s.currentWork()
	held := &w.reserved
	if tx != nil {
		held = &tx.reserved
	}
	if q := s.route.queue(); q != nil {
		return q.reserve(held, nil, s.Now())
	}
	if s.route.to.Kind == Topic {
		w.matches = s.broker.topics.appendMatches(w.matches, s.route.to.Name, m)
	}
	for _, sub := range w.matches {
		if err == nil && sub.stored != nil && sub.takes(m) {
			err = sub.stored.reserve(held, sub.pumps, s.Now())
		}
	}
	w.matches = emptied(w.matches)
	return err
}
