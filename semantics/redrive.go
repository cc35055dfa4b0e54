package semantics

import (
	"context"
	"errors"
)

// Redrive sends dead letters back to the queue or the one durable subscription that each
// came from or, unless to is zero, any messages there. They keep their ids, and start with
// no deliveries. One that has nowhere to go is skipped, and stays.
func (b *Broker) Redrive(ctx context.Context, from, to Ref, action Action) (progress Progress, err error) {
	if err := b.checkRedriveTarget(from, to, &action); err != nil {
		return progress, err
	}
	err = b.walk(from, action.Selection, func(w *walk) error {
		defer func() { progress = w.Progress }()
		if !action.DryRun {
			if err := w.findEnd(ctx); err != nil {
				return err
			}
		}
		return w.clear(ctx, "redrove messages", &action, func() forwarder {
			return (&redrive{broker: b, source: w.queue, to: to, action: &action, targets: map[redriveKey]redriveTarget{}}).forward
		})
	})
	return progress, err
}

func (b *Broker) checkRedriveTarget(from, to Ref, action *Action) error {
	switch {
	case to == Ref{}:
		return nil
	case to.Subscription == "" && (to.Destination.Kind != Queue || to.Destination.IsPattern()):
		return errorOf(ErrInvalid, "cannot redrive to %s: name one queue, or a durable subscription", to)
	case to.key() == from.key() && (to.Subscription != "" || to.Destination == from.Destination):
		return errorOf(ErrInvalid, "cannot redrive %s to itself", from)
	}
	return (&redrive{broker: b, action: action}).open(nil, to).err
}

// findEnd has the walk leave out all that comes later, such as what it has sent off, and has failed again.
func (w *walk) findEnd(ctx context.Context) error {
	scout := *w
	if err := scout.toEnd(ctx, func(met) bool { return true }); err != nil {
		return err
	}
	w.end, w.Total, w.finished = scout.next, scout.Scanned, scout.Scanned == 0
	return nil
}

// redrive forwards one batch. It looks each target up anew, as it may have been deleted since the last.
type redrive struct {
	broker  *Broker
	source  *queue
	to      Ref
	action  *Action
	targets map[redriveKey]redriveTarget
	// durables are the stored subscriptions by name, once a letter has needed them.
	durables map[string][]*subscriptionRecord
}

// redriveKey is what a dead letter says of where it came from.
type redriveKey struct{ destination, subscription, origin string }

type redriveTarget struct {
	// stored is nil for a queue in a dry run, which must not make it.
	stored *storedQueue
	// name is the queue, or the topic of the subscription.
	name Destination
	err  error
}

func (r *redrive) forward(w *work, s seized) error {
	var key redriveKey
	m := s.message
	if r.to == (Ref{}) {
		if !m.isDeadLetter() { // anyone can write the properties
			return skipped("message %s is not a dead letter; name a target for it", m.ID())
		}
		if broker := m.property(PropertyOriginalBroker).Text; len(broker) > 0 {
			return skipped("some came over a bridge from %.80s; name a target for them", broker)
		}
		key = redriveKey{string(m.property(PropertyOriginalDestination).Text), string(m.property(PropertyOriginalSubscription).Text), string(m.field(fieldOrigin))}
	}
	target, known := r.targets[key]
	if !known {
		target = r.find(w, key)
		r.targets[key] = target
	}
	if target.err != nil {
		return target.err
	}
	name := target.name
	if original, err := ParseDestination(string(m.property(PropertyOriginalDestination).Text)); err == nil && name.Covers(original) {
		name = original
	}
	if name.IsPattern() {
		return skipped("message %s did not come from a topic of %s", m.ID(), name)
	}
	if s.entry == nil {
		return nil
	}
	m, err := whole(m, r.source.source, s.entry.handle)
	if err != nil {
		return err
	}
	return target.stored.takeBack(w, revived(m, name, target.stored.policy.get()), true)
}

func (r *redrive) find(w *work, key redriveKey) redriveTarget {
	if r.to != (Ref{}) {
		return r.open(w, r.to)
	}
	name, err := ParseDestination(key.destination)
	ref := Ref{Destination: name}
	switch {
	case err != nil || name.IsPattern():
		err = skipped("some came from %.80s, which is no more; name a target for them", key.destination)
	case name.Kind == Topic:
		ref, err = r.subscriptionOf(name, key)
	}
	if err != nil {
		return redriveTarget{err: err}
	}
	target := r.open(w, ref)
	if target.err != nil && !errors.Is(target.err, ErrUnavailable) {
		target.err = skipped("%w", target.err)
	}
	return target
}

// open only checks the target if w is nil.
func (r *redrive) open(w *work, ref Ref) (t redriveTarget) {
	b, name := r.broker, ref.Destination
	if ref.Subscription == "" {
		t.err = b.settings.Load().declared.check(name)
	} else if sub, err := b.subscriptions.findDurable(ref); err != nil {
		t.err = err
	} else {
		t.stored, name = sub.stored, sub.topic
	}
	if t.name = name; t.err == nil && r.action.Vet != nil {
		t.err = r.action.Vet(name)
	}
	if t.err == nil && t.stored == nil && w != nil && !r.action.DryRun {
		if t.stored, t.err = b.queue(name); t.err == nil {
			w.pinned = append(w.pinned, t.stored)
		}
	}
	return t
}

// readDurables asks the backends, since another gateway may have made or deleted some.
func (r *redrive) readDurables() error {
	byName := map[string][]*subscriptionRecord{}
	for _, on := range r.broker.backends {
		records, err := readSubscriptions(on, subscriptionPrefix)
		if err != nil {
			return err
		}
		for _, record := range records {
			if !record.Bound && !record.Transient {
				byName[record.Name] = append(byName[record.Name], record)
			}
		}
	}
	r.durables = byName
	return nil
}

// subscriptionOf finds the durable subscription that a topic's dead letter came from.
func (r *redrive) subscriptionOf(topic Destination, letter redriveKey) (Ref, error) {
	if r.durables == nil {
		if err := r.readDurables(); err != nil {
			return Ref{}, err
		}
	}
	var found []Ref
	for _, record := range r.durables[letter.subscription] {
		ref := Ref{Destination: topic, ClientID: record.ClientID, Subscription: record.Name}
		// Without an origin, the name must be that of one subscription alone.
		if widened(Destination{Topic, record.Topic}).Covers(topic) && (letter.origin == "" || letter.origin == string(markOf(ref.key().storeName().Name))) {
			found = append(found, ref)
		}
	}
	if len(found) != 1 {
		return Ref{}, skipped("some came from a subscription of %s that was not durable, is no more, or cannot be told from others; name a target for them", topic)
	}
	return found[0], nil
}

// revived is a message as it was before it became a dead letter. It has lost its expiration for good.
func revived(m *Message, name Destination, policy *Policy) *Message {
	var d Draft
	m.Unpack(&d)
	// A bridge from the new place may have moved it before, and must not take it for a repeat.
	d.AmbiguousID = d.AmbiguousID || string(m.property(PropertyOriginalDestination).Text) != name.String()
	if d.deadLetter {
		for _, property := range [...]string{PropertyOriginalDestination, PropertyOriginalSubscription, PropertyOriginalBroker, PropertyDeadLetterReason} {
			d.DropProperty(property)
		}
	}
	d.DestinationKind, d.DestinationName = name.Kind, []byte(name.Name)
	d.deadLetter, d.origin = false, nil
	d.limitLife(policy.DefaultTTL.Milliseconds(), nowMillis())
	return &Message{head: d.AppendHead(nil), body: m.body}
}

// takeBack adds to w a message that was stored before, and so is no duplicate.
func (s *storedQueue) takeBack(w *work, m *Message, moved bool) error {
	if err := s.accepts(m); err != nil {
		return skipped("message %s: %w", m.ID(), err)
	}
	if s.doomed.has(m) {
		return skipped("%s would drop message %s, as a recovered transaction has acknowledged it; try again once it has had a consumer", s, m.ID())
	}
	reserved, err := s.reserve(w.reserved, nil, nowMillis())
	w.reserved = reserved
	if err == nil {
		w.put(m, s.target, moved)
	}
	return err
}
