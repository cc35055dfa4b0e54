package semantics

import (
	"cmp"
	"math"
)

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
	if err := cmp.Or(draft.Repeat.check(), s.aimAt(to)); err != nil {
		return err
	}
	m := s.complete(draft)
	err := s.route.accepts(m)
	if err == nil && draft.schedule != nil {
		err = s.route.backend.scheduler.rungs[0].accepts(m)
	}
	if err != nil {
		return err
	}
	var id digest
	if len(draft.DedupeID) > 0 {
		id = digestOf(to, draft.DedupeID)
	}
	if err := s.makeRoom(m, tx); err != nil {
		if s.broker.duplicates.isStored(s.route.backend, id) {
			return nil
		}
		return err
	}
	switch {
	case tx != nil:
		return tx.addSend(heldSend{s.route, m, id})
	case id != digest{}:
		sends := []heldSend{{s.route, m, id}}
		if err := s.dropDuplicates(sends); err != nil {
			return err
		}
		s.launch(&sends[0].route, sends[0].message)
	default:
		s.launch(&s.route, m)
	}
	return nil
}

// SendAll sends a message to each part of a composite destination, under one id. If one
// part refuses it, none gets it, or tx must not be committed.
func (s *Session) SendAll(to []Destination, draft *Draft, tx *Transaction) (err error) {
	if len(to) == 1 {
		return s.Send(to[0], draft, tx)
	}
	together := cmp.Or(tx, &Transaction{session: s})
	if draft.ID == nil {
		draft.ID = s.ids.next()
	}
	s.sign(draft) // here too, since the parts share the room for properties
	for i := 0; i < len(to) && err == nil; i++ {
		part := *draft
		err = s.Send(to[i], &part, together)
	}
	if tx == nil && err == nil {
		err = s.CommitInOrder(together)
	}
	if tx == nil && err != nil {
		s.Abort(together)
	}
	return err
}

// CheckTarget says why nothing could be sent to a destination, which it makes if need be.
func (s *Session) CheckTarget(to Destination) error {
	if to.Kind.IsTemporary() {
		_, err := s.broker.findTemporary(to)
		return err
	}
	return s.aimAt(to)
}

func (s *Session) aimAt(to Destination) (err error) {
	if to == s.route.to && s.route.checked == s.broker.settings.Load() {
		return nil
	}
	if to.IsPattern() {
		return errorOf(ErrInvalid, "cannot send to %s: it has a wildcard", to)
	}
	a := s.access()
	if err := cmp.Or(a.Check(MaySend, to), a.settings.declared.check(to)); err != nil {
		return err
	}
	s.currentWork().release(&s.route)
	s.busy.Store(true)
	if s.route, err = s.broker.routeTo(to); err == nil {
		s.route.checked = a.settings
	}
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
	s.sign(draft)
	draft.limitLife(s.route.ttl, s.Now())
	draft.deadLetter, draft.schedule, draft.series, draft.origin = false, nil, nil, nil
	// The gateway's own sessions have no no-local subscriber.
	if kind := s.route.to.Kind; s.identity != nil && (kind == Topic || kind == TempTopic) {
		draft.origin = s.origin
	}
	if draft.Repeat.repeats() {
		draft.DeliveryTime = max(draft.DeliveryTime, s.Now())
		draft.series = series{Repeat: draft.Repeat, left: draft.Repeat.Times}.encode()
	}
	if s.mustClimb(draft.DeliveryTime) || draft.series != nil {
		draft.schedule = blankSchedule[:]
	}
	return draft.Message()
}

// sign replaces whatever the client says of its user (§3.5.9).
func (s *Session) sign(draft *Draft) {
	if len(s.signature.Value.Text) > 0 {
		draft.DropProperty(PropertyUserID)
		draft.Properties = append(draft.Properties, s.signature)
	}
}

// limitLife applies a default time to live, in milliseconds, from when the message can be delivered.
func (d *Draft) limitLife(ttl, now int64) {
	if d.Expiration == 0 && ttl > 0 {
		d.Expiration = min(max(now, d.DeliveryTime), math.MaxInt64-ttl) + ttl
	}
}

// mustClimb is true also of a message that is due already, if it could overtake the session's last delayed one.
func (s *Session) mustClimb(due int64) bool {
	return due > s.Now() || s.lastDue > s.Now()-maxLagMillis && s.lastDue <= due
}

// launch starts a new message on its way. Nil is one that was a duplicate.
func (s *Session) launch(r *route, m *Message) {
	if m == nil {
		return
	}
	w := s.currentWork()
	if schedule := m.schedule(); schedule != nil {
		schedule.setSentAt(s.broker.stamps.next())
		if s.mustClimb(m.deliveryTime()) || m.repeats() {
			s.lastDue = m.deliveryTime()
			r.backend.scheduler.climb(w, m, s.Now(), m.deliveryTime())
			return
		}
	}
	w.forward(s.broker, r, m, false)
}
