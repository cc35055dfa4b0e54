package rabbitmq

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"jmsgate/semantics"
)

// fleetLockPatience is short, since in a fleet a lock is usually another's for good, and callers try again.
const fleetLockPatience = 100 * time.Millisecond

// tenure shows whether a claim is unbroken. Its lock ends with its connection, and before that is
// taken again, another gateway of the fleet may have come and gone. So each notes a token in the state.
type tenure struct {
	token string
	// provenOn is the last connection on which the token was known to be the latest.
	provenOn *connection
}

// lock takes the claim's lock, for the first time or after a lost connection.
func (s *source) lock(c *connection) error {
	o, patience := s.backend.options, lockPatience
	if o.Fleet && s.lockedOn == nil {
		patience = fleetLockPatience
	}
	// A lock that is granted after the wait for it has ended would never be freed.
	ctx, cancel := context.WithTimeoutCause(s.life, o.longPatience(), errNoAnswer)
	defer cancel()
	if err := c.lock(ctx, o.lockQueue(s.store.native), patience); err != nil {
		return err
	}
	if s.lockedOn = c; !o.Fleet || s.tenure.provenOn == c {
		return nil
	}
	prove := s.resumeTenure
	if s.tenure.provenOn == nil {
		prove = s.beginTenure
	}
	err := prove()
	if err == nil {
		s.tenure.provenOn = c
	}
	return err
}

func (s *source) beginTenure() error {
	s.tenure.token = rand.Text()
	return s.backend.state.note(s.store.tenureKey(), []byte(s.tenure.token))
}

func (s *source) resumeTenure() error {
	state := s.backend.state
	if err := state.refresh(); err != nil {
		return err
	}
	if token, _ := state.lastSeen(s.store.tenureKey()); string(token) != s.tenure.token {
		return fmt.Errorf("while this gateway was out of touch, the queue was %w", semantics.ErrClaimed)
	}
	return nil
}

func (s *store) tenureKey() string { return tenureKeys + s.native }

func (s *store) forgetTenure() error {
	if !s.backend.options.Fleet {
		return nil
	}
	return s.backend.state.note(s.tenureKey(), nil)
}
