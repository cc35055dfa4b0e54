package semantics

import (
	"bytes"
	"crypto/sha256"
	"math/rand/v2"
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
	holders map[string]map[*Session]struct{}
}

func (c *clients) hold(s *Session) error {
	if s.clientID == "" {
		return nil
	}
	if err := checkName("client id", s.clientID); err != nil {
		return err
	}
	for start := time.Now(); ; {
		holder := c.tryHold(s)
		busy, freed, wait := false, chan struct{}(nil), clientIDWait
		if holder != nil {
			freed = holder.closed
		} else if use := s.broker.fleet.useOfID(s); use == idFree {
			return nil
		} else {
			// Of two that ask at once both step back, and for different times.
			c.letGo(s)
			busy, wait = use == idBusy, rand.N(ownerPause)
		}
		if !pause(freed, wait) {
			continue
		}
		busy = busy || holder != nil && holder.busy.Load()
		if waited := time.Since(start); waited > busyHolderWait || waited >= clientIDWait && !busy {
			return errorOf(ErrInUse, "client id %q is in use by another connection", s.clientID)
		}
	}
}

func (c *clients) inTheWay(id string, shares bool) *Session {
	for holder := range c.holders[id] {
		if !shares || !holder.sharesID {
			return holder
		}
		break
	}
	return nil
}

// tryHold returns a session that is in the way, if any.
func (c *clients) tryHold(s *Session) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if holder := c.inTheWay(s.clientID, s.sharesID); holder != nil {
		return holder
	}
	if c.holders == nil {
		c.holders = map[string]map[*Session]struct{}{}
	}
	if c.holders[s.clientID] == nil {
		c.holders[s.clientID] = map[*Session]struct{}{}
	}
	c.holders[s.clientID][s] = struct{}{}
	return nil
}

func (c *clients) letGo(s *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.holders[s.clientID], s); len(c.holders[s.clientID]) == 0 {
		delete(c.holders, s.clientID)
	}
}

func (c *clients) release(s *Session) {
	c.roster.remove(s)
	c.letGo(s)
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
