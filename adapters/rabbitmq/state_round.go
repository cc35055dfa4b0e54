package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	// roundLimit ends a round that waits for messages which a policy has dropped.
	roundLimit = time.Minute
	// In a fleet a round serves further readers for roundTurn at most, and waits roundLinger for each.
	roundTurn   = 250 * time.Millisecond
	roundLinger = 5 * time.Millisecond
	// roundRest lets another member have the lock before this one takes it again.
	roundRest = lockPoll
)

func (s *state) runRounds() {
	life := s.backend.life
	for life.Err() == nil {
		if !s.needsRound() {
			s.wakeRound.await(life)
			continue
		}
		c, err := s.link.get(life)
		if err == nil {
			err = s.underLock(c)
		}
		switch {
		case err == nil && s.backend.options.Fleet && s.needsRound():
			pause(life, roundRest)
		case err == nil || life.Err() != nil:
		case c.IsClosed() || errors.Is(err, semantics.ErrClaimed) || hasCode(err, amqp.NotFound) && !isMissing(err):
			pause(life, redialPause)
		default:
			s.fail(fmt.Errorf("queue %q: %w", s.backend.options.stateQueue(), err))
		}
	}
}

func (s *state) needsRound() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (len(s.readers) > 0 || s.isInDebt()) && !s.backend.closed.Load()
}

// fail refuses all who wait, when a round fails for a lasting reason.
func (s *state) fail(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.readers) == 0 {
		s.backend.options.Log.Error("cannot compact the gateway's state", "cause", cause)
	}
	s.answer(len(s.readers), cause)
	s.debt = 0
}

func (s *state) answer(readers int, err error) {
	for _, reader := range s.readers[:readers] {
		reader <- err
	}
	s.readers = s.readers[readers:]
}

func (s *state) underLock(c *connection) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.backend.closed.Load() {
		return nil
	}
	o, life := s.backend.options, s.backend.life
	lock := o.lockQueue(o.stateQueue())
	if err := c.lock(life, lock, time.Second); err != nil {
		return err
	}
	defer c.unlock(life, lock)
	// A holder that died may not have given its pieces back yet. basic.get makes it a consumer.
	q, err := c.inspectAtRest(life, o.stateQueue(), dialTimeout)
	if errors.Is(err, errNoQueue) {
		err = s.ensure(life, c)
	}
	if err != nil {
		return err
	}
	if q.Consumers > 0 { // it may hold pieces, and a snapshot without those would lose them
		o.Log.Warn("the gateway's state waits for another consumer to leave; if a node of the cluster is down, start it or forget it", "queue", q.Name)
		return semantics.ErrClaimed
	}
	out, err := openOutlet(c)
	if err != nil {
		return err
	}
	defer out.ch.Close()
	return (&round{state: s, outlet: out, queue: o.stateQueue()}).run()
}

// round takes every piece, and publishes a new snapshot before it acknowledges them.
// It does so even if nothing has changed: a piece that was put back would count towards
// the delivery limit. A crash leaves the old pieces, or both.
type round struct {
	*state
	outlet  *outlet
	queue   string
	pieces  []piece
	lastTag uint64
}

func (r *round) run() error {
	next, err := r.read()
	if err != nil {
		return err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.publishing = false
	}()
	if !r.hasProbed {
		read := len(r.pieces)
		r.hasProbed = true
		if r.probed <- r.probeDeliveryLimit(); len(r.pieces) > read {
			next = fold(r.pieces)
		}
	}
	for end := time.Now().Add(roundTurn); err == nil && time.Now().Before(end) && r.hasReaderSoon(); {
		next, err = r.read()
	}
	if err != nil || r.lastTag == 0 {
		return err
	}
	if err := r.leave(next); err != nil {
		return err
	}
	return r.outlet.ch.Ack(r.lastTag, true)
}

// hasReaderSoon saves rounds in a fleet, where the lock is much sought. Reads come in runs, and
// one more costs this round only what was written meanwhile.
func (r *round) hasReaderSoon() bool {
	if !r.backend.options.Fleet {
		return false
	}
	soon, cancel := context.WithTimeout(r.backend.life, roundLinger)
	defer cancel()
	for !r.needsRound() && soon.Err() == nil {
		r.wakeRound.await(soon)
	}
	return r.needsRound()
}

// read answers those who asked before it began.
func (r *round) read() (snapshot, error) {
	r.mu.Lock()
	readers, stored, debt := len(r.readers), r.stored, r.debt
	r.mu.Unlock()
	if err := r.takeAll(); err != nil {
		return snapshot{}, err
	}
	found := fold(r.pieces)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest, r.debt, r.publishing = found.values, r.debt-debt, true
	maps.DeleteFunc(r.recent, func(_ string, own written) bool { return own.serial <= stored })
	r.answer(readers, nil)
	return found, nil
}

func (r *round) leave(next snapshot) error {
	pieces, size := next.split(r.writer)
	r.mu.Lock()
	r.snapshotSize = size
	r.mu.Unlock()
	for _, p := range pieces {
		if err := r.outlet.send([]parcel{r.parcelOf(p)}); err != nil {
			return err
		}
	}
	return nil
}

// takeAll leases no more than was there at first, which basic.get counts exactly.
func (r *round) takeAll() error {
	ctx, cancel := context.WithTimeoutCause(r.backend.life, roundLimit, errNoAnswer)
	defer cancel()
	first, found, err := r.outlet.ch.Get(r.queue, false)
	if err != nil || !found {
		return err
	}
	err = r.take(&first)
	for left := int(first.MessageCount); left > 0 && err == nil; left -= math.MaxUint16 {
		err = r.consume(ctx, fmt.Sprint("jmsgate-", len(r.pieces)), min(left, math.MaxUint16))
	}
	return err
}

func (r *round) consume(ctx context.Context, tag string, count int) error {
	ch := r.outlet.ch
	if err := ch.Qos(count, 0, false); err != nil {
		return err
	}
	deliveries, err := ch.Consume(r.queue, tag, false, false, false, false, nil)
	for ; count > 0 && err == nil; count-- {
		select {
		case d, open := <-deliveries:
			if !open {
				return amqp.ErrClosed
			}
			err = r.take(&d)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if err != nil {
		return err
	}
	return ch.Cancel(tag, false)
}

func (r *round) take(d *amqp.Delivery) error {
	p, err := decodePiece(d.Body)
	if err == nil {
		r.pieces, r.lastTag = append(r.pieces, p), d.DeliveryTag
	}
	return err
}
