package kafka

import (
	"context"
	"errors"
	"fmt"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// claimTimeout is the least time that an Open has, so that a dead holder can lapse.
const claimTimeout = 3 * fatalSilence * beatInterval

// exclusively runs work in the store's turn.
func (s *store) exclusively(work func(context.Context) error) error {
	b := s.backend
	ctx, cancel := context.WithTimeoutCause(b.calls, max(b.Timeout, claimTimeout), b.errTimeout())
	defer cancel()
	if s.name.Kind == semantics.Topic {
		return fmt.Errorf("%s is a topic, which cannot be claimed", s.name)
	}
	endTurn, err := b.takeTurn(ctx, s.name)
	if err != nil {
		return err
	}
	defer endTurn()
	return work(ctx)
}

// Open implements semantics.Store. A gateway that was deposed soon joins again, which it waits for.
func (s *store) Open(watcher semantics.Watcher) (semantics.Source, error) {
	var c *claim
	err := s.exclusively(func(ctx context.Context) error {
		return fetch.Retry(ctx, func(err error) bool { return errors.Is(err, errDeposed) }, func() (err error) {
			c, err = s.open(ctx, watcher)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (s *store) open(ctx context.Context, watcher semantics.Watcher) (*claim, error) {
	if s.deleted.Load() {
		return nil, semantics.ErrGone
	}
	c, err := s.acquire(ctx)
	if err != nil {
		return nil, err
	}
	if err = c.load(ctx); err == nil {
		err = c.watch(watcher)
	}
	if err != nil && !c.isOpen() && ctx.Err() == nil { // no one else has it to close
		return nil, errDeposed
	}
	if err != nil {
		c.Close()
	}
	return c, err
}

func (s *store) acquire(ctx context.Context) (*claim, error) {
	l := s.backend.ledger
	if last := s.claim; last != nil {
		if last.isOpen() {
			return nil, fmt.Errorf("%s is %w", s.name, semantics.ErrClaimed)
		}
		select {
		case <-last.over:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	c, err := l.bid(s)
	if err != nil {
		return nil, err
	}
	s.claim = c
	if err = l.flush(ctx); err == nil {
		err = c.outwaitRivals(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// bid asks for a claim. Of the bids for a store, the first in the state topic holds it.
func (l *ledger) bid(s *store) (*claim, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if l.gateway == "" {
		return nil, errDeposed
	}
	c := newClaim(s)
	c.row = table.Key{Group: claimRows(s.name), Item: l.gateway}
	l.claims[c], l.unsaved[c.row] = struct{}{}, []byte{}
	return c, nil
}

func (c *claim) outwaitRivals(ctx context.Context) error {
	b, alive := c.store.backend, map[string]bool{}
	for {
		rival, err := c.firstRival(ctx, alive)
		if err != nil || rival == "" {
			return err
		}
		if alive[rival] { // and it has not let go while we listened for it
			return fmt.Errorf("%s is %w: the gateway %s", c.store.name, semantics.ErrClaimed, rival)
		}
		if alive[rival], err = b.presence.outlive(ctx, rival); err != nil {
			return err
		}
		if !alive[rival] {
			c.save(table.Changes{{Group: c.row.Group, Item: rival}: nil})
		}
	}
}

// firstRival names a gateway that has an earlier bid, and is not known to be dead.
func (c *claim) firstRival(ctx context.Context, alive map[string]bool) (rival string, err error) {
	var own table.Row
	err = c.store.backend.state.Read(ctx, func(rows table.Rows) {
		own = rows[c.row.Group][c.row.Item]
		for gateway, bid := range rows[c.row.Group] {
			if isAlive, judged := alive[gateway]; bid.Offset < own.Offset && (isAlive || !judged) {
				rival = gateway
			}
		}
	})
	if err == nil && own.Value == nil {
		return "", errDeposed
	}
	return rival, err
}

// save has rows written soon, unless the claim has ended.
func (c *claim) save(rows table.Changes) {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	for key, value := range rows {
		if c.phase != ended {
			c.ledger.unsaved[key] = value
		}
	}
	c.ledger.wake()
}
