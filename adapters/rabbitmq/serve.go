package rabbitmq

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"
)

const (
	// absenceLimit is how long a message may stay away after the others have come back.
	absenceLimit = 10 * time.Second
	// softLimit is below the 32 unconfirmed commands past which a channel keeps
	// acknowledgements back from a quorum queue, and drops them if it closes.
	softLimit = 16
)

// serve makes the calls on an attachment's channels. It returns nil when the claim
// is closed and all is sent.
func (s *source) serve(a *attachment) error {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		for _, step := range [...]func(*attachment) error{s.load, s.leaseMore, s.recount, s.checkShortfalls, s.flush} {
			if err := step(a); err != nil {
				return err
			}
		}
		wait, finished := s.review(a)
		if finished {
			return s.drainAcks(a)
		}
		timer.Reset(wait)
		select {
		case <-s.work:
		case <-timer.C:
		case <-a.life.Done():
			return context.Cause(a.life)
		}
	}
}

// leaseMore replaces a full consumer if a reader wants more, or if the broker has
// more that it took back: those must be renewed, or matched to their entries.
func (s *source) leaseMore(a *attachment) error {
	s.mu.Lock()
	f := a.main
	needed := f.returning && (a.endangered || s.ledger.orphans > 0 || s.ledger.unsent)
	main := !a.loading && f.isFull() && (f.wanted && !s.closing || needed)
	held := a.held != nil && a.held.isFull()
	f.wanted = false
	s.mu.Unlock()
	if held {
		if err := s.replaceConsumer(a, a.held); err != nil {
			return err
		}
	}
	if main {
		return s.replaceConsumer(a, f)
	}
	return nil
}

func (s *source) replaceConsumer(a *attachment, f *feed) error {
	s.mu.Lock()
	old, ours := f.active(), f.census()
	name, prefetch := "jmsgate-"+strconv.FormatInt(f.received, 10), f.nextPrefetch()
	if old != nil {
		old.retired = true
	}
	s.mu.Unlock()
	if old != nil {
		if err := f.ch.Cancel(old.tag, false); err != nil {
			return err
		}
		<-old.drained
	}
	q, err := count(f.ch, f.queue)
	if err == nil {
		err = f.ch.Qos(prefetch, 0, false)
	}
	if err != nil {
		return err
	}
	next := &consumer{tag: a.conn.socket.track(name), prefetch: prefetch, drained: make(chan struct{})}
	s.mu.Lock()
	if f == a.main {
		f.expect(q.Messages)
		f.foreign, f.returning = q.Consumers > ours, f.returning && q.Messages > 0
	}
	f.consumers = append(f.consumers, next)
	s.changed.Broadcast()
	s.mu.Unlock()
	deliveries, err := f.ch.Consume(f.queue, next.tag, false, false, false, false, nil)
	if err != nil {
		a.conn.socket.untrack(next.tag)
		return err
	}
	a.workers.Go(func() { s.receive(a, f, next, deliveries) })
	return nil
}

func (s *source) checkShortfalls(a *attachment) error {
	for _, f := range a.feeds() {
		s.mu.Lock()
		if f.isBehind() && !f.isFull() && (f == a.held || a.caughtUpAt.IsZero()) {
			f.doubt()
		} else if !f.isBehind() {
			f.doubtAt, f.emptySince = time.Time{}, time.Time{}
		}
		due := !f.doubtAt.IsZero() && time.Now().After(f.doubtAt)
		s.mu.Unlock()
		if !due {
			continue
		}
		q, err := count(f.ch, f.queue)
		if err != nil {
			return err
		}
		s.mu.Lock()
		f.resolveDoubt(q, time.Now(), f == a.held)
		s.changed.Broadcast()
		s.mu.Unlock()
	}
	return nil
}

// review says how long to sleep, or that a closed claim has nothing left to do.
func (s *source) review(a *attachment) (wait time.Duration, finished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if !a.hideUntil.IsZero() && now.After(a.hideUntil) {
		a.hideUntil = time.Time{}
		s.reveal()
	}
	due := slices.ContainsFunc(a.feeds(), func(f *feed) bool { return len(f.leases.due) > 0 })
	if s.closing && s.retained == 0 && !due && len(s.flushes) == 0 && s.isAtRest(a) {
		return 0, true
	}
	a.idle = !due
	switch {
	case due:
		return ackDelay, false
	case s.closing || len(s.flushes) > 0 || a.caughtUpAt.IsZero() || !a.hideUntil.IsZero() || !a.main.doubtAt.IsZero() || a.held.isBehind():
		return doubtDelay, false
	case s.ledger.known != nil || s.ledger.owed != nil:
		return absenceLimit, false
	}
	return time.Hour, false
}

// isAtRest reports whether the leases can be given back without danger to a message or a mark.
func (s *source) isAtRest(a *attachment) bool {
	if s.ledger.unsent {
		return false
	}
	if s.keeperIsStuck(a) {
		return !s.holdsLastChance(a)
	}
	returnsAhead := a.caughtUpAt.IsZero() && (a.main.received == 0 || a.endangered)
	return !a.loading && !returnsAhead && a.keeper.outstanding == 0 && !s.marks.hasWork() && !s.marks.writing && !a.held.isBehind()
}

// drainAcks gives the channels time to pass their acknowledgements on before they close.
func (s *source) drainAcks(a *attachment) error {
	if a.commits == 0 {
		return nil
	}
	if a.commits >= softLimit {
		pause(a.life, 100*time.Millisecond)
	}
	var err error
	for _, f := range a.feeds() {
		_, failure := count(f.ch, f.queue) // the queue answers after it has taken them
		err = errors.Join(err, failure)
	}
	return err
}

// reveal needs s.mu.
func (s *source) reveal() {
	s.changed.Broadcast()
	s.news.raise()
}
