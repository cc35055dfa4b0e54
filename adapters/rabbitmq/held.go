package rabbitmq

import (
	"cmp"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// openHeld takes the first message with basic.get, whose count of the rest is exact.
func (s *source) openHeld(a *attachment) error {
	f, err := openFeed(a.conn, s.backend.options.heldQueue(s.store.native), &a.heldTraffic)
	if err != nil {
		return err
	}
	s.mu.Lock()
	a.held = f
	loading := a.loading
	s.mu.Unlock()
	if loading {
		d, found, err := f.ch.Get(f.queue, false)
		if err != nil {
			return err
		}
		if found {
			s.mu.Lock()
			f.expect(1 + int(d.MessageCount))
			s.mu.Unlock()
			s.takeFromHeld(a, &consumer{}, &d, new(semantics.Draft))
		}
	}
	return s.replaceConsumer(a, f)
}

// load moves an attachment on when the held queue has been made, or read.
func (s *source) load(a *attachment) error {
	s.mu.Lock()
	made := a.heldExists && a.held == nil
	read := a.loading && a.held.received >= a.held.backlog
	s.mu.Unlock()
	switch {
	case made:
		return s.openHeld(a)
	case read:
		return s.finishLoading(a)
	}
	return nil
}

// finishLoading puts the held messages first, in their own order: the queue's is
// changed by every renewal and return.
func (s *source) finishLoading(a *attachment) error {
	s.mu.Lock()
	s.marks.finishLoading()
	slices.SortFunc(a.loaded, func(x, y *entry) int { return cmp.Compare(x.order, y.order) })
	for _, e := range a.loaded {
		s.marks.claim(e)
		s.ledger.add(e)
		s.ledger.remember(e)
	}
	a.loading, a.loaded, a.hideUntil = false, nil, time.Now().Add(hideLimit)
	s.reveal()
	s.mu.Unlock()
	return s.replaceConsumer(a, a.main)
}

func (s *source) takeFromHeld(a *attachment, c *consumer, d *amqp.Delivery, draft *semantics.Draft) {
	tag, err := unwrapHeld(d)
	var in arrival
	if err == nil && !tag.marks {
		in = s.store.arrivalOf(d, draft)
		in.identity = tag.identity
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if in.endangered {
		s.awaitKeeper(a)
	}
	leased := a.held.note(d, c)
	if a.idle || a.held.isFull() || !a.held.isBehind() {
		s.work.raise()
	}
	switch {
	case err == nil && tag.marks:
		err = s.marks.take(tag.order, d.Body, leased, isEndangered(d), a.loading)
	case err == nil && in.message == nil:
		leased.discard()
	case err == nil:
		s.takeCopy(a, in, tag.order, leased)
	}
	if err != nil { // it stays leased, for a release that can read it
		s.backend.options.Log.Error("cannot read a message", "queue", a.held.queue, "cause", err)
	}
}

// takeCopy completes a renewal. A quorum queue delivers only what is durable, so the
// lease that the copy replaces can be acknowledged. A crash before that leaves both.
func (s *source) takeCopy(a *attachment, in arrival, order int64, leased *lease) {
	e := s.ledger.renewed[order]
	if e != nil && e.identity != in.identity { // another gateway had the claim meanwhile
		e = nil
	}
	if e != nil && !in.endangered {
		s.finishRenewal(a, e)
	}
	switch {
	case e == nil:
		e = s.adoptCopy(a, in, order, leased)
	case e.gone:
		leased.acknowledge(e, time.Now())
		return
	case e.lease != nil && in.endangered:
		leased.discard()
		return
	default:
		s.ledger.bind(e, leased)
	}
	if in.endangered {
		s.renew(a, e, in.Delivery)
	}
}

func (s *source) adoptCopy(a *attachment, in arrival, order int64, leased *lease) *entry {
	e, _ := s.ledger.recognise(in.identity, false, in.ambiguous)
	switch {
	case e != nil:
		s.ledger.bind(e, leased)
	case a.loading:
		e = s.newEntry(in, leased)
		a.loaded = append(a.loaded, e)
	default:
		e = s.newEntry(in, leased)
		s.ledger.add(e)
		s.reveal()
	}
	s.ledger.setOrder(e, order)
	return e
}
