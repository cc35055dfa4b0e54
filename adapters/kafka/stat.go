package kafka

import (
	"context"
	"time"

	"jmsgate/semantics"
)

// lookAgain is how long the partitions of a store that is not claimed stay in use
// after a Stat. Each time that one comes into use, the tail's poll loses its connection.
const lookAgain = 3 * time.Second

// Stat implements semantics.Store. Native consumers take nothing away, so none is Foreign.
func (s *store) Stat() (semantics.Stat, error) {
	if s.name.Kind == semantics.Topic || s.deleted.Load() {
		return semantics.Stat{}, context.Cause(s.backend.calls)
	}
	ctx, cancel := s.backend.call()
	defer cancel()
	s.census.mu.Lock()
	defer s.census.mu.Unlock()
	if err := context.Cause(ctx); err != nil {
		return semantics.Stat{}, err
	}
	parts, gateway := s.backend.ledger.partsOf(s)
	if parts == nil {
		c := newClaim(s)
		defer s.census.keepLooking(c)
		if err := c.load(ctx); err != nil {
			return semantics.Stat{}, err
		}
		parts = c.allParts()
	}
	if s.census.gateway != gateway { // a deposed one has lost acknowledgements that the surveys rest on
		s.census.gateway, s.census.surveys = gateway, nil
	}
	return s.count(ctx, parts)
}

// partsOf returns those of the claim that is reading a store, if there is one.
func (l *ledger) partsOf(s *store) (parts []*part, gateway string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.reader != nil {
		parts = s.reader.parts
	}
	return parts, l.gateway
}

// keepLooking ends the last claim that only looked, and this one after a while.
func (n *census) keepLooking(c *claim) {
	if n.looking != nil {
		n.looking.Reset(0)
	}
	n.looking = time.AfterFunc(lookAgain, func() {
		c.ledger.mu.Lock()
		defer c.ledger.mu.Unlock()
		c.ledger.end(c)
	})
}
