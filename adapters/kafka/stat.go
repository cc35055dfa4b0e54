package kafka

import (
	"context"

	"jmsgate/semantics"
)

// Stat implements semantics.Store. Native consumers take nothing away, so none is Foreign.
func (s *store) Stat() (stat semantics.Stat, err error) {
	if s.name.Kind == semantics.Topic || s.deleted.Load() {
		return stat, context.Cause(s.backend.calls)
	}
	ctx, cancel := s.backend.call()
	defer cancel()
	if err := context.Cause(ctx); err != nil {
		return stat, err
	}
	c := s.backend.ledger.claimOn(s)
	if c == nil {
		c = newClaim(s) // which has no bid, and only looks
		defer func() {
			c.ledger.mu.Lock()
			defer c.ledger.mu.Unlock()
			c.ledger.end(c)
		}()
		if err := c.load(ctx); err != nil {
			return stat, err
		}
	}
	parts := c.allParts()
	ends, err := c.ends(ctx)
	for i := 0; i < len(parts) && err == nil; i++ {
		var depth int64
		depth, err = parts[i].depth(ctx, ends[parts[i].log.Partition])
		stat.Depth += depth
	}
	return stat, err
}

// claimOn returns the claim that is reading a store, if there is one.
func (l *ledger) claimOn(s *store) *claim {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.claims {
		if c.store == s && c.watcher != nil {
			return c
		}
	}
	return nil
}

// depth counts records up to the first chunk that has a waiting one, and offsets from there on.
func (p *part) depth(ctx context.Context, end int64) (depth int64, err error) {
	l := p.claim.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	end = min(end, p.limit)
	offset := p.progress.NextPending(0)
	for depth == 0 && offset < end {
		l.mu.Unlock()
		chunk, err := p.chunkAt(ctx, offset)
		l.mu.Lock()
		if chunk == nil {
			return p.progress.Pending(offset, end), err
		}
		for _, r := range chunk.Since(offset) {
			if r.Offset < end && p.progress.IsPending(r.Offset) {
				depth++
			}
		}
		offset = p.progress.NextPending(chunk.Next)
	}
	return depth + p.progress.Pending(offset, end), nil
}
