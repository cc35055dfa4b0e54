package semantics

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// recountMillis is how often a backlog is compared with its store, which native
// clients, delayed messages and dead letters change without its knowledge.
const recountMillis = 1000

// backlog enforces Policy.MaxBacklog for one store. It counts by itself, and asks the
// store before it refuses.
type backlog struct {
	// waiting counts the messages that are let in and not acknowledged; unstored, those
	// of them that are still in a transaction or on their way.
	waiting, unstored atomic.Int64

	mu        sync.Mutex
	recountAt int64
	// A member of a fleet has these in place of waiting: the room that it last saw, and what it has taken of it and not used.
	room, spare int64
}

// reserve lets one more message in, which is unstored until the caller says otherwise.
// feeds hold messages that are yet to be copied to the store.
func (s *storedQueue) reserve(held []*backlog, feeds []*pump, now int64) (_ []*backlog, err error) {
	b, limit := &s.backlog, int64(s.policy.get().MaxBacklog)
	if limit == 0 {
		return held, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := s.broker.fleet; f != nil {
		err = f.takeRoom(s, feeds, limit)
	} else {
		err = s.takeRoom(feeds, limit, now)
	}
	if err != nil {
		return held, err
	}
	return append(held, b), nil
}

func (s *storedQueue) takeRoom(feeds []*pump, limit, now int64) error {
	b := &s.backlog
	if b.waiting.Load() >= limit || b.recountAt <= now {
		if err := s.recount(feeds); err != nil {
			return err
		}
	}
	if b.waiting.Load() >= limit {
		return s.errFull(ErrFull, limit)
	}
	b.waiting.Add(1)
	b.unstored.Add(1)
	return nil
}

func (s *storedQueue) errFull(kind error, limit int64) error {
	return errorOf(kind, "%s is full: its max_backlog is %d messages", s, limit)
}

// count asks the feeds first, since their messages go on to the store.
func (s *storedQueue) count(feeds []*pump) (fed int64, stat Stat, err error) {
	for i := 0; i < len(feeds) && err == nil; i++ {
		stat, err = s.broker.fleet.stat(feeds[i].feed.target)
		fed += stat.Depth
	}
	if err == nil {
		stat, err = s.broker.fleet.stat(s.target)
	}
	if err != nil {
		err = errorOf(ErrUnavailable, "cannot count the messages of %s: %w", s, err)
	}
	return fed, stat, err
}

// recount corrects the count only as far as the store proves it wrong, since messages come and go meanwhile.
func (s *storedQueue) recount(feeds []*pump) error {
	b := &s.backlog
	before, unstored := b.waiting.Load(), b.unstored.Load()
	fed, stat, err := s.count(feeds)
	if err != nil {
		return err
	}
	after, least := b.waiting.Load(), int64(0)
	if !stat.Estimated || b.recountAt == 0 {
		least = max(stat.Depth-(before-after), 0)
	}
	b.waiting.Add(min(max(after, least), unstored+fed+stat.Depth) - after)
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
func (s *Session) makeRoom(m *Message, tx *Transaction) error {
	if !s.broker.settings.Load().limitsBacklogs {
		return nil
	}
	var room [4]*backlog
	for start := time.Now(); ; s.awaitUncrowded() {
		held, err := s.reserveAll(room[:0], m)
		switch {
		case err == nil && tx != nil:
			tx.reserved = append(tx.reserved, held...)
		case err == nil:
			s.work.reserved = append(s.work.reserved, held...)
		default:
			unreserve(held)
		}
		if !errors.Is(err, errCrowded) || time.Since(start) > crowdedWait {
			return err
		}
	}
}

func (s *Session) reserveAll(held []*backlog, m *Message) (_ []*backlog, err error) {
	w := s.currentWork()
	if q := s.route.queue(); q != nil {
		return q.reserve(held, nil, s.Now())
	}
	if s.route.to.Kind == Topic {
		w.matches = s.broker.topics.appendMatches(w.matches, s.route.to.Name, m)
	}
	for _, sub := range w.matches {
		if err == nil && sub.stored != nil && sub.takes(m) {
			held, err = sub.stored.reserve(held, sub.pumps, s.Now())
		}
	}
	w.matches = emptied(w.matches)
	return held, err
}

func unreserve(held []*backlog) {
	for _, b := range held {
		b.unstored.Add(-1)
	}
}
