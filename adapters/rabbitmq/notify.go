package rabbitmq

import (
	"jmsgate/semantics"
)

// notify has a goroutine of its own, so that nothing waits for the watcher.
func (s *source) notify() {
	defer close(s.toldOfEnd)
	var fresh []semantics.Entry
	for {
		select {
		case <-s.news:
			var tell bool
			if fresh, tell = s.untold(fresh[:0]); tell {
				s.watcher.Arrived(fresh)
			}
			clear(fresh)
		case <-s.life.Done():
			s.mu.Lock()
			closing := s.closing
			s.changed.Broadcast()
			s.mu.Unlock()
			if cause := s.lostCause(); cause != nil && !closing && s.backend.life.Err() == nil {
				s.watcher.Lost(cause)
			}
			return
		}
	}
}

// untold leaves fresh empty if the watcher should Read. It must when the consumer is
// full, as only a Read leases more, and on a backlog, whose end only a Read tells.
func (s *source) untold(fresh []semantics.Entry) (_ []semantics.Entry, tell bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.attached
	if s.closing || a == nil || a.hides() {
		return fresh, false
	}
	from := s.told
	s.told = s.ledger.next
	for _, e := range s.ledger.from(from) {
		if e.gone || e.bytes.message == nil {
			break
		}
		fresh = append(fresh, e.with(e.bytes.message))
	}
	if len(fresh) != int(s.told-from) || a.main.isFull() || a.main.received < a.main.backlog {
		fresh = fresh[:0]
	}
	return fresh, true
}
