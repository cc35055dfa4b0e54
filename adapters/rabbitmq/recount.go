package rabbitmq

import "jmsgate/semantics"

// askForRecount has a Read from the start, such as a browser's, wait for what other gateways have
// sent, of which this one has no count. Later Reads need not, as their Watcher hears of it. It needs s.mu.
func (s *source) askForRecount(from semantics.Position) (serial uint64) {
	if from > 0 && !s.catchingUp || !s.backend.options.Fleet {
		return 0
	}
	s.recountsAsked, s.catchingUp = s.recountsAsked+1, false
	s.work.raise()
	return s.recountsAsked
}

// CatchUp implements semantics.LaggingSource.
func (s *source) CatchUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchingUp = true
}

// recount asks twice. The queue hands the channel its deliveries before the first answer,
// and the channel passes those on before the second. Those still in the library's buffer are then expected.
func (s *source) recount(a *attachment) error {
	s.mu.Lock()
	asked, done := s.recountsAsked, s.recountsDone
	s.mu.Unlock()
	if asked == done {
		return nil
	}
	for range 2 {
		if _, err := count(a.main.ch, a.main.queue); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if f, c := a.main, a.main.active(); c != nil {
		f.backlog = max(f.backlog, f.received+a.conn.socket.deliveries(c.tag)-c.received)
	}
	s.recountsDone = asked
	s.changed.Broadcast()
	return nil
}
