package rabbitmq

import (
	"time"
)

// flush sends the acknowledgements that are ripe, or all if someone waits.
func (s *source) flush(a *attachment) error {
	s.mu.Lock()
	now, feeds := time.Now(), a.feeds()
	s.catchUp(a, now)
	if s.marks.hasWork() {
		a.keeper.wake.raise()
	}
	all := len(s.flushes) > 0 || s.closing
	var answered []chan struct{}
	if !s.ledger.unsent && (!s.marks.isDirty() || s.keeperIsStuck(a)) {
		answered, s.flushes = s.flushes, nil
	}
	taken := make([]acks, len(feeds))
	for i, f := range feeds {
		if due := f.leases.due; len(due) > 0 && (all || f.isFull() || now.Sub(due[0].at) >= ackDelay) {
			taken[i] = f.leases.take(now, all)
		}
	}
	s.mu.Unlock()

	for i, f := range feeds {
		if taken[i].isEmpty() {
			continue
		}
		err := f.send(a.conn.socket, taken[i])
		s.mu.Lock()
		if err != nil {
			s.flushes, s.ledger.unsent = append(s.flushes, answered...), true
			s.mu.Unlock()
			return err
		}
		f.leases.age(now)
		if now.Sub(a.burstAt) > time.Second {
			a.burstAt, a.commits = now, min(a.commits, softLimit)/2
		}
		a.commits += len(f.consumers)
		s.changed.Broadcast()
		s.mu.Unlock()
	}
	closeAll(answered)
	return nil
}

// catchUp notices when the broker has delivered again all that it took back. Those come first.
func (s *source) catchUp(a *attachment, now time.Time) {
	f := a.main
	if a.caughtUpAt.IsZero() && !a.loading && (f.received >= f.backlog || f.received > 0 && !f.returning) {
		a.caughtUpAt = now
	}
	if !a.caughtUpAt.IsZero() || a.returns.haveStopped(now) {
		s.takeReturns(a)
	}
	if a.caughtUpAt.IsZero() {
		return
	}
	s.ledger.unsent = false
	if (s.ledger.known != nil || s.ledger.owed != nil) && now.Sub(a.caughtUpAt) > absenceLimit {
		s.ledger.forgetAbsent()
	}
}
