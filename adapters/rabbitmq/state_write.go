package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	// pieceWeight is what a message costs a round, in bytes of a snapshot.
	pieceWeight = 512
	// leastDebt keeps a small state from being rewritten all the time.
	leastDebt = 512 << 10
)

// change is some records on their way. It holds back later ones until it is ready.
type change struct {
	records []semantics.Record
	ready   bool
	// tries counts the writes of it that have begun.
	tries   int
	outcome chan error
}

// reserve gives records their place in the order of changes.
func (s *state) reserve(records []semantics.Record) *change {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &change{records: records, outcome: make(chan error, 1)}
	s.changes = append(s.changes, c)
	return c
}

func (s *state) release(c *change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.ready = true
	s.wakeWriter.raise()
}

// withdraw reports whether the change is sure never to be stored.
func (s *state) withdraw(c *change) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(c)
	s.wakeWriter.raise()
	return c.tries == 0
}

func (s *state) remove(c *change) {
	if i := slices.Index(s.changes, c); i == 0 {
		s.changes[0], s.changes = nil, s.changes[1:]
	} else if i > 0 {
		s.changes = slices.Delete(s.changes, i, i+1)
	}
}

func (s *state) write(ctx context.Context, c *change) error {
	s.release(c)
	select {
	case err := <-c.outcome:
		return err
	case <-ctx.Done():
		cause := cmp.Or(s.backend.dialer.alarm.cause(), context.Cause(ctx))
		if s.withdraw(c) {
			return refused(cause)
		}
		return cause
	}
}

// note writes a key of the adapter's own. Under an alarm that happens later, so
// that consumers can still start and clear it.
func (s *state) note(key string, value []byte) error {
	ctx, cancel := s.backend.bounded()
	defer cancel()
	c := s.reserve([]semantics.Record{{Key: key, Value: value}})
	s.release(c)
	_, err := s.backend.dialer.alarm.awaitUnlessRaised(ctx, c.outcome)
	if err != nil {
		s.withdraw(c)
	}
	return err
}

// appendChanges publishes what is ready, one message at a time. It repeats a write
// whose outcome is unknown for as long as someone waits for it.
func (s *state) appendChanges() {
	b := s.backend
	for serial := uint64(1); b.life.Err() == nil; serial++ {
		if !s.hasReady() {
			s.wakeWriter.await(b.life)
			continue
		}
		// What is withdrawn during these waits is certainly not stored.
		if _, err := b.publisher.links[0].get(b.life); err != nil || b.dialer.alarm.awaitClear(b.life) != nil {
			return
		}
		p := piece{serial: serial, writer: s.writer}
		taken := s.takeReady(&p)
		if len(taken) == 0 {
			continue
		}
		ctx, cancel := b.bounded()
		if err := s.publish(ctx, p); err == nil || errors.Is(err, semantics.ErrRefused) && ctx.Err() == nil {
			s.conclude(taken, p, err)
		} else {
			pause(b.life, redialPause)
		}
		cancel()
	}
}

func (s *state) hasReady() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.changes) > 0 && s.changes[0].ready
}

// takeReady leaves a large change to a piece of its own, so that its refusal fails no other.
func (s *state) takeReady(p *piece) (taken []*change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := 0
	for _, c := range s.changes {
		for _, r := range c.records {
			size += recordSize(r)
		}
		if !c.ready || size > pieceBytes && len(taken) > 0 {
			break
		}
		c.tries++
		taken, p.records = append(taken, c), append(p.records, c.records...)
	}
	return taken
}

func (s *state) parcelOf(p piece) parcel {
	return parcel{key: s.backend.options.stateQueue(), content: amqp.Publishing{DeliveryMode: amqp.Persistent, Body: p.encode()}}
}

func (s *state) publish(ctx context.Context, p piece) error {
	b := s.backend
	parcels := []parcel{s.parcelOf(p)}
	err := b.publisher.publish(ctx, parcels)
	if errors.Is(err, errNoQueue) && b.administer(s.ensure) == nil {
		err = b.publisher.publish(ctx, parcels)
	}
	return err
}

func (s *state) ensure(ctx context.Context, c *connection) error {
	_, err := c.ensureQueue(ctx, s.backend.options.stateQueue(), s.backend.options.Create)
	return err
}

func (s *state) conclude(taken []*change, p piece, refusal error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal == nil {
		s.stored, s.debt = p.serial, s.debt+pieceWeight
		for _, r := range p.records {
			s.recent[r.Key], s.debt = written{r.Value, p.serial}, s.debt+recordSize(r)
		}
		if s.isInDebt() {
			s.wakeRound.raise()
		}
	}
	for _, c := range taken {
		s.remove(c)
		switch {
		case refusal == nil:
			c.outcome <- nil
		case c.tries > 1:
			c.outcome <- fmt.Errorf("the gateway's state was perhaps not stored: %s", refusal.Error())
		default:
			c.outcome <- fmt.Errorf("storing the gateway's state: %w", refusal)
		}
	}
}

func (s *state) isInDebt() bool { return s.debt > max(leastDebt, s.snapshotSize) }
