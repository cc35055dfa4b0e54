package rabbitmq

import (
	"context"
	"errors"
	"time"

	"jmsgate/semantics"
)

// reattach tries until it succeeds, or the claim ends.
func (s *source) reattach() *attachment {
	for s.life.Err() == nil && !s.mayEndDetached() {
		a, err := s.tryReattach()
		switch {
		case err == nil:
			return a
		case errors.Is(err, semantics.ErrClaimed), errors.Is(err, errNoQueue), errors.Is(err, errUnfit):
			s.lose(err)
		default:
			pause(s.life, redialPause)
		}
	}
	return nil
}

func (s *source) tryReattach() (*attachment, error) {
	soon, cancel := context.WithTimeout(s.life, redialPause)
	defer cancel()
	c, err := s.link.get(soon)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.life, time.Minute)
	defer cancel()
	if old := s.lockedOn; old != c && c.isAnothers(ctx, old.presence) {
		return nil, errors.New("the broker has not noticed yet that the old connection is dead")
	}
	return s.attach(ctx, c)
}

// mayEndDetached keeps a closed claim for a while if acknowledgements or marks depend on it.
func (s *source) mayEndDetached() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	pending := s.retained > 0 || s.ledger.unsent || s.marks.isDirty()
	return s.closing && (!pending || time.Since(s.closedAt) > s.backend.options.Timeout)
}

// Holds implements semantics.LeasedSource.
func (s *source) Holds() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unusable() == nil && s.attached != nil && s.attached.life.Err() == nil
}
