package semantics

import (
	"cmp"
	"sync/atomic"
	"time"
)

// gauge is what is known of how full a store is.
type gauge struct {
	last atomic.Pointer[measurement]
	// filledAt is a time since which no message has left, and one has been waiting; 0 if none is known.
	filledAt atomic.Int64
	alerting atomic.Bool
}

// measurement is a Stat, with the counters of just before it.
type measurement struct {
	Stat
	counters Counters
	at       int64
}

var unmeasured = measurement{Stat: Stat{Estimated: true}}

// depthBy brings the depth up to date with what has been counted since.
func (m *measurement) depthBy(now Counters) int64 {
	return max(m.Depth+now.Sent-m.counters.Sent-(now.left()-m.counters.left()), 0)
}

func (m *measurement) isBehind(now Counters) bool {
	return m.at == 0 || now.Sent != m.counters.Sent || now.left() != m.counters.left()
}

func (s *storedQueue) measured() *measurement { return cmp.Or(s.gauge.last.Load(), &unmeasured) }

// measure asks the backend. It claims no store of a shared one, which would disturb others.
func (s *storedQueue) measure(pumps []*pump) {
	const briefly = 200 * time.Millisecond
	pumped := awaitPumps(pumps, briefly)
	before, next := s.measured(), measurement{counters: s.counts.read(), at: nowMillis()}
	var err error
	if next.Stat, err = s.store.Stat(); err != nil {
		next.Stat = Stat{Depth: before.depthBy(next.counters), Estimated: true}
	}
	next.Estimated = next.Estimated || !pumped
	if next.Depth > 0 && next.Oldest == 0 && err == nil {
		next.Oldest = s.peekOldest()
	}
	switch filledAt := &s.gauge.filledAt; {
	case next.Depth == 0 || next.Oldest != 0:
		filledAt.Store(next.Oldest)
	case filledAt.Load() == 0 || next.Foreign || next.Depth < before.depthBy(next.counters):
		filledAt.Store(next.at)
	}
	s.gauge.last.Store(&next)
}

// peekOldest returns 0 if it cannot tell.
func (s *storedQueue) peekOldest() int64 {
	q := s.claimed()
	if q == nil && !s.backend.traits.Shared {
		q, _ = s.claim()
	}
	if q == nil {
		return 0
	}
	page, err := q.source.Read(0, 1)
	if err != nil || len(page.Entries) == 0 {
		return 0
	}
	return page.Entries[0].Message.waitsSince()
}

// claimed returns the queue that dispatches the store now, if any. It never waits for a backend.
func (s *storedQueue) claimed() *queue {
	if q := s.current.Load(); q != nil && q.isOpen() {
		return q
	}
	return nil
}

// readGauge fills in how full the store is. A measurement counts as current if it was made since then.
func (s *storedQueue) readGauge(v *DestinationView, since int64) {
	m := s.measured()
	v.Counters = s.counts.read()
	v.Depth, v.NativeConsumers = m.depthBy(v.Counters), m.Foreign
	v.Estimated = m.Estimated || m.at < since
	if !s.backend.traits.Shared { // then it costs next to nothing
		if stat, err := s.store.Stat(); err == nil {
			v.Depth, v.Estimated = stat.Depth, stat.Estimated
		}
	}
	switch {
	case v.Depth == 0:
	case m.Oldest != 0 && (m.at >= since || v.left() == m.counters.left()):
		v.Oldest = m.Oldest
	default:
		v.Oldest, v.OldestEstimated = s.gauge.filledAt.Load(), true
	}
	v.AlertBacklog = s.policy.get().AlertBacklog
	v.Alert = v.AlertBacklog > 0 && v.Depth >= int64(v.AlertBacklog)
	switch was := s.gauge.alerting.Swap(v.Alert); {
	case v.Alert && !was:
		s.broker.log.Warn("the backlog has reached alert_backlog", "destination", s.String(), "depth", v.Depth, "alert_backlog", v.AlertBacklog)
	case was && !v.Alert:
		s.broker.log.Info("the backlog is below alert_backlog again", "destination", s.String(), "depth", v.Depth)
	}
}
