package semantics

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// maxGatherMillis keeps the count of a restore current while a slow backend makes its queues.
const maxGatherMillis = 1000

// Restore puts exported items back, unchanged and in order, behind what is there. An item with
// neither a message nor a definition makes its queue. After an error, the messages that
// Done counts are stored. report may be nil.
func (b *Broker) Restore(ctx context.Context, items iter.Seq2[Exported, error], report func(Progress)) (Progress, error) {
	r := &restoration{broker: b, action: Action{Report: report}, work: newWork(), begun: nowMillis(), attempts: map[string]Attempts{}}
	defer func() { r.work.recycle() }()
	var err error
	for item, itemErr := range items {
		if err = cmp.Or(itemErr, context.Cause(ctx)); err == nil {
			err = r.excuse(r.add(ctx, item))
		}
		if err != nil {
			break
		}
	}
	err = cmp.Or(r.flush(context.WithoutCancel(ctx)), err)
	return r.Progress, err
}

type restoration struct {
	Progress
	broker *Broker
	action Action

	work     *work
	gathered int64
	begun    int64
	// into is the store of ref, and is pinned by the work.
	ref  Ref
	into *storedQueue
	// attempts are those of the messages for into that have any, by identity.
	attempts map[string]Attempts
	// marked is how far a claim has been searched for such messages.
	marked cursor
}

func (r *restoration) add(ctx context.Context, item Exported) error {
	if r.work.bytes > maxActionBytes || nowMillis()-r.begun > maxGatherMillis || item.Ref != r.ref && len(r.attempts) > 0 {
		if err := r.flush(ctx); err != nil {
			return err
		}
	}
	if err := r.check(item); err != nil {
		return err
	}
	switch {
	case item.Definition != nil:
		return r.broker.subscriptions.restore(item.Ref, item.Definition)
	case item.Message == nil:
		return r.open(item.Ref)
	}
	r.Scanned++
	put := r.put
	if item.Delayed {
		put = r.delay
	}
	err := put(item)
	if err == nil {
		r.gathered++
	}
	return err
}

func (r *restoration) check(item Exported) error {
	m, name := item.Message, item.Ref.Destination
	switch limit := r.broker.limits.MaxMessageSize; {
	case m != nil && !m.HasBody():
		return errorOf(ErrInvalid, "message %s lacks its body", m.ID())
	case m != nil && m.BodySize() > limit:
		return skipped("the body of message %s has %d bytes; the limit is %d", m.ID(), m.BodySize(), limit)
	case item.Delayed && (m == nil || m.schedule() == nil):
		return errorOf(ErrInvalid, "a delayed message for %s has no due time", name)
	case item.Ref.Subscription != "" && !item.Delayed:
		return nil
	case name.IsPattern() || name.Kind != Queue && (name.Kind != Topic || !item.Delayed):
		return errorOf(ErrInvalid, "cannot restore to %s: only a queue or a durable subscription holds messages", name)
	}
	if _, err := NewDestination(name.Kind, name.Name); err != nil {
		return err
	}
	return r.broker.settings.Load().declared.check(name)
}

func (r *restoration) open(ref Ref) (err error) {
	if ref == r.ref && r.into != nil {
		return nil
	}
	if r.ref, r.into = ref, nil; ref.Subscription != "" {
		sub, err := r.broker.subscriptions.findDurable(ref)
		if err == nil {
			r.into = sub.stored
		}
		return err
	}
	if r.into, err = r.broker.queue(ref.Destination); err == nil {
		r.work.pinned = append(r.work.pinned, r.into)
	}
	return err
}

func (r *restoration) put(item Exported) error {
	if err := r.open(item.Ref); err != nil {
		return err
	}
	m := item.Message
	if item.Ref.Subscription == "" {
		m = m.addressedTo(item.Ref.Destination)
	}
	err := r.into.takeBack(r.work, m, false)
	if err == nil && item.Attempts != (Attempts{}) {
		r.attempts[string(m.identity())] = item.Attempts
	}
	return err
}

func (r *restoration) delay(item Exported) error {
	m := item.Message.addressedTo(item.Ref.Destination).withOwnHead()
	err := r.work.route.lead(r.broker, r.work, m)
	if err != nil && !errors.Is(err, ErrLimit) {
		return err
	}
	s := r.work.route.backend.scheduler
	if err = cmp.Or(err, s.rungs[0].accepts(m)); err != nil {
		return skipped("message %s: %w", m.ID(), err)
	}
	s.climb(r.work, m, nowMillis(), m.deliveryTime())
	return nil
}

func (m *Message) addressedTo(name Destination) *Message {
	if m.destination() == name {
		return m
	}
	var d Draft
	m.Unpack(&d)
	d.DestinationKind, d.DestinationName = name.Kind, []byte(name.Name)
	return &Message{head: d.AppendHead(nil), body: m.body}
}

func (r *restoration) flush(ctx context.Context) (err error) {
	store := func() error {
		if r.gathered == 0 {
			return nil
		}
		err := r.work.applyNow()
		if err == nil {
			r.Done += r.gathered
		}
		r.gathered = 0
		return err
	}
	if len(r.attempts) > 0 {
		err = r.into.visit(func(q *queue) error { return r.storeAndMark(ctx, q, store) })
		if errors.Is(err, ErrInUse) {
			r.broker.log.Warn("restoring messages without their delivery counts", "destination", r.into.String(), "cause", err)
			err = nil
		}
	}
	if err == nil {
		err = store()
	}
	r.work.recycle()
	r.work, r.gathered, r.begun, r.into = newWork(), 0, nowMillis(), nil
	clear(r.attempts)
	r.action.report(r.Progress)
	return err
}

// storeAndMark holds deliveries back until the new messages have their attempts, which a send cannot carry.
func (r *restoration) storeAndMark(ctx context.Context, q *queue, store func() error) error {
	q.locked(func() { q.restoring++ })
	defer q.locked(func() {
		q.restoring--
		q.advance()
	})
	// What is there already may have the same ids.
	w, err := q.newWalk(picker{})
	if err != nil {
		return err
	}
	if r.marked.claim == q.serial {
		w.next, w.extent.left = r.marked.next, 0
	}
	if err := w.toEnd(ctx, func(met) bool { return true }); err != nil {
		return err
	}
	w.extent.left = w.Scanned + r.gathered
	if err := store(); err != nil {
		return err
	}
	w.finished, w.extent.since = false, nowMillis()
	err = w.toEnd(ctx, func(m met) bool {
		if attempts, found := r.attempts[string(m.stored.Message.identity())]; found && !m.inFlight() {
			e := q.seize(m)
			e.attempts = attempts
			q.giveBack(e, nowMillis())
		}
		return true
	})
	r.marked = cursor{claim: q.serial, next: w.next}
	return cmp.Or(err, q.stored.backend.applyNow(&Batch{SyncAcks: true}))
}

// restore makes a durable subscription or a binding, unless the same one is there.
func (r *subscriptions) restore(ref Ref, d *Definition) error {
	sub := &subscription{key: ref.key(), shared: d.Shared, owner: d.Owner, since: min(max(d.Since, 0), r.broker.stamps.next())}
	if ref.Subscription == "" {
		sub.key, sub.shared = bindingKey(ref.Destination), true
	}
	topic, err := NewDestination(Topic, d.Topic.Name)
	if err == nil {
		sub.filter, err = parseSelector(d.Selector)
	}
	if err := cmp.Or(err, checkName("subscription name", sub.key.name), r.broker.settings.Load().declared.check(widened(topic))); err != nil {
		return err
	}
	if sub.setPattern(topic); d.NoLocal {
		sub.skipped = markOf(ref.ClientID)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch old, err := r.find(sub.key); {
	case errors.Is(err, ErrNotFound):
		if err = r.createDurable(sub); err == nil {
			r.noteIdle(sub)
		}
		return err
	case err != nil:
		return err
	case old.pattern() != sub.pattern() || old.filter.String() != sub.filter.String():
		return errorOf(ErrInUse, "%s is there already, on %s with selector %q; delete it first", ref, old.pattern(), old.filter)
	}
	return nil
}
