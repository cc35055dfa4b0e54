package semantics

import (
	"slices"

	"jmsgate/semantics/selector"
)

// The properties that a dead letter gains.
const (
	propertyOriginalDestination  = "original-destination"
	propertyOriginalSubscription = "original-subscription"
	propertyDeadLetterReason     = "dead-letter-reason"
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
	original, err := whole(letter.message, letter.from.source, letter.entry.handle)
	if err != nil {
		return err
	}
	target, err := s.broker.queue(letter.to)
	if err != nil {
		return err
	}
	w := s.currentWork()
	w.pinned = append(w.pinned, target)
	var draft Draft
	original.Unpack(&draft)
	draft.DestinationKind, draft.DestinationName = letter.to.Kind, []byte(letter.to.Name)
	draft.deadLetter, draft.Expiration, draft.schedule = true, 0, nil
	draft.setText(propertyOriginalDestination, original.destination().String())
	draft.setText(propertyDeadLetterReason, letter.reason)
	if letter.from.subscription != "" {
		draft.setText(propertyOriginalSubscription, letter.from.subscription)
	}
	m := draft.Message()
	if err := target.accepts(m); err != nil {
		return err
	}
	w.plan.atomic = true
	w.put(m, target.target, true)
	s.settle(letter.from, letter.entry)
	s.broker.log.Debug("dead letter", "destination", letter.from.name.String(), "id", string(original.ID()), "reason", letter.reason)
	return nil
}

func (d *Draft) setText(name, text string) {
	d.Properties = slices.DeleteFunc(d.Properties, func(p Property) bool { return string(p.Name) == name })
	d.Properties = append(d.Properties, Property{[]byte(name), selector.Value{Kind: selector.String, Text: []byte(text)}})
}
