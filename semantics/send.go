package semantics

import "math"

// route is a destination that has been checked for sending.
type route struct {
	to   Destination
	name []byte
	// queue is nil for a topic.
	queue *queue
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
	if limit := s.broker.MaxMessageSize(); len(draft.Body) > limit {
		return errorOf(ErrLimit, "the body has %d bytes; the limit is %d", len(draft.Body), limit)
	}
	if draft.Priority > MaxPriority {
		return errorOf(ErrInvalid, "priority %d is not between 0 and %d", draft.Priority, MaxPriority)
	}
	if to != s.route.to || s.route.name == nil {
		route, err := s.broker.routeTo(to)
		if err != nil {
			return err
		}
		s.route = route
	}
	draft.DestinationKind, draft.DestinationName = to.Kind, s.route.name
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
	if tx != nil {
		return tx.addSend(s.route, draft.Message())
	}
	s.forward(&s.route, draft.Message())
	return nil
}

// forward starts a message on its way.
func (s *Session) forward(r *route, m *Message) {
	switch w := s.currentWork(); {
	case m.deliveryTime() > s.Now() && m.schedule() != nil:
		s.broker.scheduler.park(w, m, s.Now())
	case r.queue != nil:
		w.store(Send{Message: m, To: r.queue.stores})
	default:
		w.publish(&s.broker.topics, r.to.Name, m, math.MaxInt64, false)
	}
}

func (b *Broker) routeTo(to Destination) (r route, err error) {
	if to.IsPattern() {
		return r, errorOf(ErrInvalid, "cannot send to %s: it has a wildcard", to)
	}
	if err := b.declared.check(to); err != nil {
		return r, err
	}
	r = route{to: to, name: []byte(to.Name)}
	if to.Kind == Queue {
		r.queue, err = b.queue(to)
	}
	return r, err
}
