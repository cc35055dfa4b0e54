package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"jmsgate/semantics"
)

const (
	// sharedQueueRest is the wait for a past claim's consumers, where any might be native ones.
	sharedQueueRest = 100 * time.Millisecond
	// fleetQueueRest is longer, since a takeover comes the moment that the lock is free, and must see all leases.
	fleetQueueRest = 2 * time.Second
	// hideLimit bounds how long messages are withheld until they are renewed.
	hideLimit = 500 * time.Millisecond
)

// attachment is a claim's channels on one connection. The source's lock guards it.
type attachment struct {
	conn *connection
	life context.Context
	end  context.CancelCauseFunc
	// workers are the keeper and the receivers.
	workers sync.WaitGroup

	main *feed
	// held is nil while there is no held queue, and heldExists may be set before it is opened.
	held        *feed
	heldExists  bool
	heldTraffic traffic
	// loading says that the held queue is being read, which comes first; loaded has its new entries.
	loading bool
	loaded  []*entry
	returns returns
	keeper  keeper

	hideUntil time.Time
	// caughtUpAt is when all that the broker had taken back was leased again.
	caughtUpAt time.Time
	sawAll     bool
	// endangered says that the latest delivery of the main queue needed renewal.
	endangered bool
	// idle says that run sleeps with no timer for acknowledgements.
	idle bool
	// commits counts those of a burst, which began at burstAt.
	commits int
	burstAt time.Time
}

// hides holds messages back briefly until they are safe, as a reader may crash on one at once.
func (a *attachment) hides() bool {
	return a.loading || a.keeper.outstanding > 0 && time.Now().Before(a.hideUntil)
}

func (a *attachment) needsPrompting() bool {
	return a.idle || a.main.isFull()
}

func (a *attachment) feeds() []*feed {
	if a.held == nil {
		return []*feed{a.main}
	}
	return []*feed{a.main, a.held}
}

func (s *source) attachFirst(ctx context.Context) (*attachment, error) {
	for created := false; ; {
		c, err := s.link.get(ctx)
		if err != nil {
			return nil, err
		}
		a, err := s.attach(ctx, c)
		if errors.Is(err, errNoQueue) && !created {
			if created, err = true, s.backend.administerWithin(ctx, s.store.ensure); err == nil {
				continue
			}
		}
		if err == nil || !c.IsClosed() || ctx.Err() != nil {
			return a, err
		}
	}
}

func (s *source) attach(ctx context.Context, c *connection) (*attachment, error) {
	o, queue := s.backend.options, s.store.native
	if err := s.lock(c); err != nil {
		return nil, err
	}
	rest := sharedQueueRest
	if s.store.name.Kind == semantics.Private {
		rest = dialTimeout
	} else if o.Fleet {
		rest = fleetQueueRest
	}
	_, err := c.inspectAtRest(ctx, o.heldQueue(queue), dialTimeout)
	if err == nil {
		err = s.backend.finishQueue(ctx, o.heldQueue(queue))
	}
	if err != nil && !errors.Is(err, errNoQueue) {
		return nil, err
	}
	a := &attachment{conn: c, heldExists: err == nil, loading: true}
	q, err := c.inspectAtRest(ctx, queue, rest)
	if err == nil {
		err = s.backend.finishQueue(ctx, queue)
	}
	if err == nil && s.store.name.Kind == semantics.Queue {
		err = s.store.vet(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	if a.main, err = within(ctx, func() (*feed, error) { return openFeed(c, queue, &s.store.traffic) }); err != nil {
		return nil, fmt.Errorf("queue %q: %w", queue, err)
	}
	a.main.expect(q.Messages)
	a.main.foreign = q.Consumers > 0
	a.life, a.end = context.WithCancelCause(s.life)
	a.keeper.wake = newSignal()
	if err := s.begin(a); err != nil {
		return nil, fmt.Errorf("queue %q: %w", queue, err)
	}
	return a, nil
}

// begin makes the first consumer, so that Open reports a missing right.
func (s *source) begin(a *attachment) (err error) {
	finished := make(chan error, 1)
	a.workers.Go(func() { s.keep(a) })
	a.workers.Go(func() {
		if a.heldExists {
			finished <- s.openHeld(a)
		} else {
			finished <- s.finishLoading(a)
		}
	})
	// Only the connection's end stops a call that the broker does not answer. That costs other
	// claims their leases, so the time that earlier steps took does not count.
	select {
	case err = <-finished:
	case <-time.After(s.backend.options.longPatience()):
		err = errNoAnswer
		a.conn.shut()
		<-finished
	}
	if err != nil {
		s.detach(a)
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attached = a
	s.news.raise()
	return nil
}

// detach gives every lease back to the broker.
func (s *source) detach(a *attachment) {
	a.end(errReleased)
	for _, f := range a.feeds() {
		_ = f.ch.Close() // it fails only if the connection is gone
	}
	a.workers.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.attached = nil
	s.endGathering(a) // they return once more
	for _, e := range a.loaded {
		s.backend.scratch.drop(e.bytes)
		delete(s.ledger.renewed, e.order)
	}
	for _, f := range a.feeds() {
		f.leases.bequeath(&s.ledger, time.Now())
	}
	s.ledger.orphanAll()
	s.marks.detach()
	s.changed.Broadcast()
}
