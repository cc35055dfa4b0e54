package semantics

import (
	"bytes"
	"crypto/sha256"
	"sync"
	"time"
)

// clientIDWait covers a client that reconnects before the loss of its old
// connection has been handled.
const clientIDWait = closingWriteWait + 250*time.Millisecond

// busyHolderWait covers one whose DISCONNECT waits behind frames that need the backend.
const busyHolderWait = 30 * time.Second

// clients gives each client id to one session at a time (§6.1.2), or to several that all share it.
type clients struct {
	roster roster

	mu      sync.Mutex
	holders map[heldID]map[*Session]struct{}
}

// heldID is a client id of one user, so that no other can keep that user out by taking it.
type heldID struct{ user, clientID string }

func (s *Session) heldID() heldID { return heldID{s.Identity().User, s.clientID} }

func (c *clients) hold(s *Session) error {
	if s.clientID == "" {
		return nil
	}
	if err := checkName("client id", s.clientID); err != nil {
		return err
	}
	for start := time.Now(); ; {
		holder := c.tryHold(s)
		if holder == nil {
			return nil
		}
		select {
		case <-holder.closed:
		case <-time.After(clientIDWait):
			if !holder.busy.Load() || time.Since(start) > busyHolderWait {
				return errorOf(ErrInUse, "client id %q is in use by another connection", s.clientID)
			}
		}
	}
}

// tryHold returns a session that is in the way, if any.
func (c *clients) tryHold(s *Session) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	for holder := range c.holders[s.heldID()] {
		if !s.sharesID || !holder.sharesID {
			return holder
		}
		break
	}
	if c.holders == nil {
		c.holders = map[heldID]map[*Session]struct{}{}
	}
	if c.holders[s.heldID()] == nil {
		c.holders[s.heldID()] = map[*Session]struct{}{}
	}
	c.holders[s.heldID()][s] = struct{}{}
	return nil
}

func (c *clients) release(s *Session) {
	c.roster.remove(s)
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.holders[s.heldID()], s); len(c.holders[s.heldID()]) == 0 {
		delete(c.holders, s.heldID())
	}
	close(s.closed)
}

// A topic's message has an origin, by which no-local knows its sender: the mark of the
// connection and then, if that has one, of its client id.
const markSize = 8

func markOf(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:markSize:markSize]
}

func newOrigin(clientID string) []byte {
	if clientID == "" {
		return markOf(randomName())
	}
	return append(markOf(randomName()), markOf(clientID)...)
}

func (m *Message) comesFrom(mark []byte) bool {
	origin := m.field(fieldOrigin)
	return bytes.HasPrefix(origin, mark) || bytes.HasSuffix(origin, mark)
}
