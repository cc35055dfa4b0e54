package semantics

import "math"

// route is where the messages for one destination go. It pins a queue until work.release.
type route struct {
	to      Destination
	name    []byte
	backend *backend
	// target is nil for a topic that only the gateway knows.
	target *target
}

func (b *Broker) routeTo(to Destination) (r route, err error) {
	r = route{to: to, name: []byte(to.Name)}
	if to.Kind == Queue {
		q, err := b.queue(to)
		if err != nil {
			return route{}, err
		}
		r.backend, r.target = q.backend, q.target
	} else if r.backend = b.backendOf(to); r.backend.topics != nil {
		if r.target, err = r.backend.declare(to); err != nil {
			return route{}, err
		}
	}
	return r, nil
}

func (r *route) queue() *storedQueue {
	if r.target == nil {
		return nil
	}
	return r.target.queue
}

// lead makes r the route of m, and checks that m can take it.
func (r *route) lead(b *Broker, w *work, m *Message) (err error) {
	if to := m.destination(); r.backend == nil || r.to != to {
		w.release(r)
		if *r, err = b.routeTo(to); err != nil {
			return err
		}
	}
	return r.accepts(m)
}

func (r *route) accepts(m *Message) error {
	if r.target == nil {
		return nil
	}
	return r.target.accepts(m)
}

// DeliveryTimeAfter returns the first millisecond that is certainly delay
// milliseconds after now, which may be up to a millisecond old.
func DeliveryTimeAfter(now, delay int64) int64 {
	if delay <= 0 {
		return 0
	}
	return now + 1 + min(delay, math.MaxInt64/2)
}

// Send sends a message, or adds it to tx if that is not nil. It fills in the
// draft's destination and, where they are unset, its id and timestamp (§3.4).
func (s *Session) Send(to Destination, draft *Draft, tx *Transaction) error {
	if s.work != nil && s.work.bytes > maxWorkBytes {
		s.Flush()
	}
	if limit := s.broker.limits.MaxMessageSize; len(draft.Body) > limit {
		return errorOf(ErrLimit, "the body has %d bytes; the limit is %d", len(draft.Body), limit)
	}
	if draft.Priority > MaxPriority {
		return errorOf(ErrInvalid, "priority %d is not between 0 and %d", draft.Priority, MaxPriority)
	}
	if err := s.aimAt(to); err != nil {
		return err
	}
	m := s.complete(draft)
	err := s.route.accepts(m)
	if err == nil && draft.schedule != nil {
		err = s.route.backend.scheduler.rungs[0].accepts(m)
	}
	switch {
	case err != nil:
		return err
	case tx != nil:
		return tx.addSend(s.route, m)
	}
	s.launch(&s.route, m)
	return nil
}

func (s *Session) aimAt(to Destination) (err error) {
	if to == s.route.to && s.route.backend != nil {
		return nil
	}
	if to.IsPattern() {
		return errorOf(ErrInvalid, "cannot send to %s: it has a wildcard", to)
	}
	if err := s.broker.declared.check(to); err != nil {
		return err
	}
	s.currentWork().release(&s.route)
	s.route, err = s.broker.routeTo(to)
	return err
}

func (s *Session) complete(draft *Draft) *Message {
	draft.DestinationKind, draft.DestinationName = s.route.to.Kind, s.route.name
	if draft.ID == nil {
		draft.ID = s.ids.next()
	}
	if draft.Timestamp == 0 {
		draft.Timestamp = s.Now()
	}
	draft.deadLetter, draft.schedule = false, nil
	if draft.DeliveryTime > s.Now() {
		draft.schedule = blankSchedule[:]
	}
	return draft.Message()
}

// launch starts a new message on its way.
func (s *Session) launch(r *route, m *Message) {
	w := s.currentWork()
	if schedule := m.schedule(); schedule != nil {
		schedule.setSentAt(s.broker.stamps.next())
		if m.deliveryTime() > s.Now() {
			r.backend.scheduler.climb(w, m, s.Now(), m.deliveryTime())
			return
		}
	}
	w.forward(s.broker, r, m, false)
}
