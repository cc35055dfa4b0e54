package semantics

import (
	"sync"
	"time"
)

// clientIDWait covers a client that reconnects before the loss of its old
// connection has been handled.
const clientIDWait = closingWriteWait + 250*time.Millisecond

// clients gives each client id to one session at a time (§6.1.2).
type clients struct {
	mu      sync.Mutex
	holders map[string]*Session
}

func (c *clients) hold(s *Session) error {
	if s.clientID == "" {
		return nil
	}
	if err := checkName("client id", s.clientID); err != nil {
		return err
	}
	patience := time.After(clientIDWait)
	for {
		c.mu.Lock()
		holder := c.holders[s.clientID]
		if holder == nil {
			c.holders[s.clientID] = s
		}
		c.mu.Unlock()
		if holder == nil {
			return nil
		}
		select {
		case <-holder.closed:
		case <-patience:
			return errorOf(ErrInUse, "client id %q is in use by another connection", s.clientID)
		}
	}
}

func (c *clients) release(s *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.holders, s.clientID)
	close(s.closed)
}
