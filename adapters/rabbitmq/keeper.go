package rabbitmq

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	// renewalBytes of copies that wait to be published hold further deliveries up.
	renewalBytes = 16 << 20
	renewalBatch = 1024
)

// keeper publishes an attachment's renewals and marks to the held queue.
type keeper struct {
	wake    signal
	waiting []parcel
	bytes   int
	// outstanding counts the renewals whose copy has not been delivered.
	outstanding int
	progressAt  time.Time
	failing     bool

	warned, warnedOfHold bool
}

// keeperIsStuck says that no one should wait for the held queue.
func (s *source) keeperIsStuck(a *attachment) bool {
	k := &a.keeper
	return k.failing || s.backend.dialer.alarm.cause() != nil || k.outstanding > 0 && time.Since(k.progressAt) > s.backend.options.Timeout
}

// awaitKeeper slows a receiver down to the keeper's pace.
func (s *source) awaitKeeper(a *attachment) {
	for a.keeper.bytes > renewalBytes && !s.keeperIsStuck(a) {
		s.mu.Unlock()
		alive := pause(a.life, ackDelay)
		s.mu.Lock()
		if !alive {
			return
		}
	}
}

func parcelSize(p *parcel) int { return 512 + len(p.content.Body) }

// renew has a fresh copy of a message published to the held queue, where its count of returns is 0.
func (s *source) renew(a *attachment, e *entry, d *amqp.Delivery) {
	k := &a.keeper
	if e.renewing {
		return
	}
	if k.bytes > renewalBytes && s.keeperIsStuck(a) || fieldSize(d.Headers) > s.backend.frameSize-frameReserve+128 {
		if !k.warned {
			k.warned = true
			s.backend.options.Log.Warn("cannot renew some messages, so RabbitMQ's delivery limit applies to them", "queue", s.store.native)
		}
		return
	}
	if e.order == 0 {
		s.ledger.setOrder(e, s.ledger.lastOrder+1)
	}
	if e.renewing = true; k.outstanding == 0 {
		k.progressAt = time.Now()
	}
	p := parcel{key: s.backend.options.heldQueue(s.store.native), content: wrapHeld(d, e)}
	k.waiting = append(k.waiting, p)
	k.bytes += parcelSize(&p)
	k.outstanding++
	k.wake.raise()
}

func (s *source) finishRenewal(a *attachment, e *entry) {
	if !e.renewing {
		return
	}
	if e.renewing, e.lastChance = false, false; e.gone {
		delete(s.ledger.renewed, e.order)
	}
	a.keeper.progressAt = time.Now()
	if a.keeper.outstanding--; a.keeper.outstanding == 0 {
		s.reveal()
		s.work.raise()
	}
}

func (s *source) keep(a *attachment) {
	for a.life.Err() == nil {
		worked, err := s.keepOnce(a)
		s.mu.Lock()
		if err != nil && !a.keeper.failing && a.life.Err() == nil && !a.conn.IsClosed() {
			s.backend.options.Log.Error("cannot store delivery counts or renew messages; trying again", "queue", s.store.native, "cause", err)
		}
		a.keeper.failing = err != nil
		s.mu.Unlock()
		if err != nil || worked {
			s.work.raise()
		}
		if err != nil {
			pause(a.life, time.Second)
		} else if !worked {
			a.keeper.wake.await(a.life)
		}
	}
}

func (s *source) keepOnce(a *attachment) (worked bool, err error) {
	k, queue := &a.keeper, s.backend.options.heldQueue(s.store.native)
	s.mu.Lock()
	renewals := min(len(k.waiting), renewalBatch)
	parcels := k.waiting[:renewals:renewals]
	var write *markWrite
	if !a.loading {
		write = s.marks.beginWrite()
	}
	s.mu.Unlock()
	if write != nil {
		for _, content := range write.messages {
			parcels = append(parcels, parcel{key: queue, content: content})
		}
	}
	if len(parcels) > 0 {
		err = s.publishHeld(a, parcels)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if write != nil {
		s.marks.endWrite(write, err == nil)
	}
	if err == nil {
		for i := range renewals {
			k.bytes -= parcelSize(&k.waiting[i])
		}
		clear(k.waiting[:renewals])
		k.waiting = k.waiting[renewals:]
	} else if renewals > 0 && !errors.Is(err, semantics.ErrRefused) {
		a.end(err) // only a fresh reading of the held queue tells which copies were stored
	}
	return write != nil || renewals > 0, err
}

func (s *source) publishHeld(a *attachment, parcels []parcel) error {
	b := s.backend
	ctx, cancel := context.WithTimeoutCause(a.life, b.options.longPatience(), errNoAnswer)
	defer cancel()
	s.mu.Lock()
	exists := a.heldExists
	s.mu.Unlock()
	if !exists {
		err := b.administerWithin(ctx, func(ctx context.Context, c *connection) error {
			_, err := c.ensureQueue(ctx, parcels[0].key, b.options.Create)
			return err
		})
		if err != nil {
			return refused(err)
		}
		s.mu.Lock()
		a.heldExists = true
		s.mu.Unlock()
		s.work.raise()
	}
	count := int64(len(parcels))
	a.heldTraffic.published.Add(count)
	if err := b.publisher.publish(ctx, parcels); err != nil {
		a.heldTraffic.published.Add(-count)
		return err
	}
	a.heldTraffic.confirmed.Add(count)
	return nil
}
