package semantics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Reload puts new rules, declarations and users in force, on destinations that are in use too.
// It takes no other option, and must not run beside itself or Close. If it fails, the old
// rules and users stay, though some of what is newly declared may have been made.
func (b *Broker) Reload(options Options) error {
	if moved, found := b.movedBy(placement{options.Rules, options.DefaultBackend}); found {
		return errorOf(ErrInvalid, "the backend of %s cannot change while the gateway runs", moved)
	}
	if err := b.makeDeclared(options.Declared); err != nil {
		return err
	}
	if err := b.subscriptions.redeclare(options.Declared); err != nil {
		return err
	}
	b.settings.Store(newSettings(options))
	b.subscriptions.reviewIdle()
	b.enforceRights()
	return nil
}

// makeDeclared makes what is declared, and lets go of what no longer is.
func (b *Broker) makeDeclared(declarations []Declaration) error {
	earlier := len(b.declared)
	for _, d := range declarations {
		if d.Destination.IsPattern() {
			continue
		}
		r, err := b.routeTo(d.Destination)
		if err != nil {
			return err
		}
		b.declared = append(b.declared, r)
	}
	for _, r := range b.declared[:earlier] {
		if q := r.queue(); q != nil {
			q.pins.unpin()
		}
	}
	b.declared = slices.Delete(b.declared, 0, earlier)
	return nil
}

// movedBy finds a pattern under which next would put some name on another backend.
func (p placement) movedBy(next placement) (moved Destination, found bool) {
	rest := Rules{{Match: allQueues}, {Match: allTopics}}
	before, after := slices.Concat(p.rules, rest), slices.Concat(next.rules, rest)
	// One rule on each side decides for a name, and then for all that the two have in common.
	for _, a := range before {
		for _, b := range after {
			if cmp.Or(a.Backend, p.defaultBackend) == cmp.Or(b.Backend, next.defaultBackend) {
				continue
			}
			if both, ok := a.Match.overlap(b.Match); ok && p.backendOf(both) != next.backendOf(both) {
				return both, true
			}
		}
	}
	return moved, false
}

// redeclare makes the declared subscriptions those of a new config. One that is no longer declared stays, like a client's.
func (r *subscriptions) redeclare(declarations []Declaration) error {
	declared, err := declaredSubscriptions(declarations)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, asked := range declared {
		if err := r.discover(key, r.broker.backendOf(asked.topic)); err != nil {
			return err
		}
		if old := r.named[key]; old != nil && !r.canBecome(old, asked) {
			return errorOf(ErrInUse, "subscription %q exists on %s, and cannot become what is declared while the gateway runs", key.name, old.pattern())
		}
	}
	for key, asked := range declared {
		if old := r.named[key]; old == nil {
			err = r.createDurable(asked)
		} else {
			err = r.edit(old, asked)
		}
		if err != nil {
			return fmt.Errorf("declared subscription %q: %w", key.name, err)
		}
	}
	for key, sub := range r.named {
		sub.declared = declared[key] != nil
	}
	return nil
}

func (r *subscriptions) canBecome(old, asked *subscription) bool {
	b := r.broker
	return old.shared && old.narrowed == nil && old.skipped == nil && slices.Equal(b.backendsUnder(old.topic), b.backendsUnder(asked.topic))
}

// edit changes what a subscription collects from now on. Its successor takes over its backlog and its consumers.
func (r *subscriptions) edit(old, next *subscription) error {
	if old.declared && old.topic == next.topic && old.filter.String() == next.filter.String() && old.owner == next.owner {
		return nil
	}
	next.home, next.stored, next.since, next.consumers = old.home, old.stored, old.since, old.consumers
	old.stopPumps()
	err := r.startPumps(next)
	if err == nil {
		err = next.save()
	}
	if err != nil {
		next.stopPumps()
		return errors.Join(err, r.startPumps(old))
	}
	r.named[next.key], old.successor = next, next
	r.noteBinding(next)
	r.broker.topics.replace(old, next)
	return nil
}

func (sub *subscription) latest() *subscription {
	for sub.successor != nil {
		sub = sub.successor
	}
	return sub
}

// reviewIdle follows a change of subscription_expiry, or of what is declared.
func (r *subscriptions) reviewIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sub := range r.named {
		if sub.consumers == 0 {
			r.resumeIdle(sub)
		}
	}
}
