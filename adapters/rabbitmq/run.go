package rabbitmq

import (
	"errors"
)

func (s *source) run(a *attachment) {
	for a != nil {
		err := s.serve(a)
		s.mu.Lock()
		ledgerHasHeld := len(s.ledger.renewed) > 0
		s.mu.Unlock()
		s.detach(a)
		if err == nil || s.life.Err() != nil {
			if err == nil && ledgerHasHeld {
				s.store.offerHeld(a.conn)
			}
			break
		}
		s.logLoss(a, err)
		if a = s.reattach(); a == nil && s.hasUnsent() {
			s.lose(errors.New("RabbitMQ was out of reach until the claim was closed"))
		}
	}
	s.end(errReleased)
	if s.lostCause() != nil {
		select { // Lost comes before the done of a batch that waits for a flush
		case <-s.toldOfEnd:
		case <-s.backend.life.Done():
		}
	}
	s.release()
}

// logLoss writes one line for all the queues of a lost connection.
func (s *source) logLoss(a *attachment, cause error) {
	if log := s.backend.options.Log; !a.conn.IsClosed() {
		log.Warn("lost the leases on a RabbitMQ queue; taking them again", "queue", s.store.native, "cause", cause)
	} else if !a.conn.mourned.Swap(true) {
		log.Warn("lost a connection to RabbitMQ with its leases; taking them again", "cause", cause)
	}
}

func (s *source) hasUnsent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.unsent || s.retained > 0
}

func (s *source) release() {
	s.end(errReleased)
	if c := s.lockedOn; c != nil {
		ctx, cancel := s.backend.bounded()
		defer cancel()
		c.unlock(ctx, s.backend.options.lockQueue(s.store.native))
	}
	s.mu.Lock()
	s.finished = true
	s.ledger.clear()
	closeAll(s.flushes)
	s.flushes = nil
	s.mu.Unlock()
	s.link.users.Add(-1)
	s.backend.unregister(s)
}

func closeAll(events []chan struct{}) {
	for _, event := range events {
		close(event)
	}
}
