package semantics

import "jmsgate/semantics/selector"

// The properties that a dead letter gains.
const (
	PropertyOriginalDestination  = "original-destination"
	PropertyOriginalSubscription = "original-subscription"
	PropertyOriginalBroker       = "original-broker"
	PropertyDeadLetterReason     = "dead-letter-reason"
)

// deadLetter is a taken message on its way to a dead-letter queue.
type deadLetter struct {
	from    *queue
	entry   *entry
	message *Message
	to      Destination
	reason  string
}

// bury moves dead letters, each in one batch with its own acknowledgement. If one
// cannot be moved, the session fails after the work at hand, and confirms no more.
func (s *Session) bury(letters []*deadLetter) {
	for _, letter := range letters {
		if err := s.moveDeadLetter(letter); err != nil {
			// The message is still in its queue, and its next failure tries again.
			s.currentWork().failure = errorOf(ErrUnavailable, "cannot move a dead letter of %s: %s", letter.from.name, err.Error())
			unsettle([]settlement{{letter.from, letter.entry}})
		}
	}
}

func (s *Session) moveDeadLetter(letter *deadLetter) error {
	err := letter.addTo(s.currentWork())
	if err == nil {
		s.settle(letter.from, letter.entry)
	}
	return err
}

func (letter *deadLetter) addTo(w *work) error {
	original, err := whole(letter.message, letter.from.source, letter.entry.handle)
	if err != nil {
		return err
	}
	return letter.from.broker.sendDeadLetter(w, original, letter.to, letter.reason, letter.from.whence())
}

// Whence is what a redrive must know of a dead letter's source, beside its destination.
type Whence struct {
	Subscription string
	// Broker is set if the source is at another.
	Broker string
	// origin tells which of the subscriptions of that name it was.
	origin []byte
}

func (q *queue) whence() Whence {
	switch {
	case q.subscription == "":
		return Whence{}
	case q.stored == nil:
		return Whence{Subscription: q.subscription, origin: markOf("")}
	}
	return Whence{Subscription: q.subscription, origin: markOf(q.stored.target.name.Name)}
}

func (b *Broker) sendDeadLetter(w *work, original *Message, to Destination, reason string, from Whence) error {
	target, err := b.queue(to)
	if err != nil {
		return err
	}
	w.pinned = append(w.pinned, target)
	m := asDeadLetter(original, to, reason, from)
	if err := target.accepts(m); err != nil {
		return err
	}
	w.plan.atomic = true
	w.put(m, target.target, true)
	b.log.Debug("dead letter", "destination", original.destination().String(), "id", string(original.ID()), "reason", reason)
	return nil
}

// SendDeadLetter adds to tx the dead letter of a message that the caller cannot pass on.
func (s *Session) SendDeadLetter(original *Message, reason string, whence Whence, tx *Transaction) (err error) {
	from := original.destination()
	to := s.broker.settings.policyFor(from).DeadLetterOf(from)
	s.currentWork().release(&s.route)
	if s.route, err = s.broker.routeTo(to); err != nil {
		return err
	}
	m := asDeadLetter(original, to, reason, whence)
	if err := s.route.accepts(m); err != nil {
		return err
	}
	return tx.addSend(heldSend{route: s.route, message: m})
}

func asDeadLetter(original *Message, to Destination, reason string, from Whence) *Message {
	var draft Draft
	original.Unpack(&draft)
	draft.readdress(to)
	draft.deadLetter, draft.Expiration = true, 0
	draft.setText(PropertyDeadLetterReason, reason)
	if draft.origin = from.origin; from.Subscription != "" {
		draft.setText(PropertyOriginalSubscription, from.Subscription)
	}
	if draft.DropProperty(PropertyOriginalBroker); from.Broker != "" {
		draft.setText(PropertyOriginalBroker, from.Broker)
	}
	// Subscriptions of several clients may have one name, or none.
	draft.AmbiguousID = draft.AmbiguousID || original.destination().Kind != Queue
	return draft.Message()
}

// readdress makes the draft of a copy for another queue.
func (d *Draft) readdress(to Destination) {
	d.setText(PropertyOriginalDestination, Destination{d.DestinationKind, string(d.DestinationName)}.String())
	d.DestinationKind, d.DestinationName = to.Kind, []byte(to.Name)
	d.schedule, d.series, d.origin = nil, nil, nil
}

func (d *Draft) setText(name, text string) {
	d.SetProperty(name, selector.Value{Kind: selector.String, Text: []byte(text)})
}
