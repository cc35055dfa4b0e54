package semantics

import (
	"bytes"
	"cmp"
)

// join attaches a consumer to the subscription that spec describes, which it creates if need be.
func (r *subscriptions) join(c *Consumer, spec ConsumerSpec, wanted *filter) error {
	if !spec.Durable && !spec.Shared || c.temporary != nil {
		return r.joinHere(c, spec, wanted, false)
	}
	return r.broker.attachAnywhere(c, spec, r.storeFor(c, spec), func() error { return r.joinHere(c, spec, wanted, false) })
}

func (r *subscriptions) storeFor(c *Consumer, spec ConsumerSpec) *target {
	key := c.session.subscriptionKey(spec.Subscription, spec.Durable, spec.Global)
	return &target{backend: r.broker.backendOf(widened(spec.From)), name: key.storeName()}
}

// joinHere makes and replaces nothing for a consumer that is returning from another owner.
func (r *subscriptions) joinHere(c *Consumer, spec ConsumerSpec, wanted *filter, returning bool) error {
	asked := &subscription{filter: wanted, shared: spec.Shared, tree: &r.broker.topics, owner: c.session.Identity().User}
	asked.setPattern(spec.From)
	if spec.NoLocal {
		asked.skipped = c.session.origin[:markSize]
	}
	if c.temporary != nil {
		asked.tree = &c.temporary.subscriptions
	}
	if !spec.Durable && !spec.Shared {
		if err := r.startBuffered(asked); err != nil {
			return err
		}
		err := asked.attach(c)
		if err != nil {
			r.stopBuffered(asked)
		}
		return err
	}
	if err := checkName("subscription name", spec.Subscription); err != nil {
		return err
	}
	asked.key = c.session.subscriptionKey(spec.Subscription, spec.Durable, spec.Global)
	switch {
	case spec.Durable && c.temporary != nil:
		return errorOf(ErrInvalid, "a subscription to a temporary topic cannot be durable")
	case spec.NoLocal && asked.key.clientID == "":
		return errorOf(ErrInvalid, "no-local on a durable or shared subscription needs a client id, by which it knows the sender")
	case spec.NoLocal:
		asked.skipped = markOf(asked.key.clientID)
	}
	if f := r.broker.fleet; f != nil && c.temporary == nil {
		store := r.storeFor(c, spec)
		stake, err := f.reserve(store)
		if err != nil {
			return err
		}
		defer stake.release()
		if !spec.Shared {
			f.guests.awaitDeserted(store.name)
		}
	}
	sub, err := r.enter(c.session.access(), asked, returning)
	// The claim may take a while, and the count of consumers keeps the subscription meanwhile.
	if err == nil {
		r.awaitKnown(sub)
		if err = sub.attach(c); err != nil {
			r.leave(sub, parting{})
		}
	}
	return err
}

// enter counts one more consumer of a named subscription.
func (r *subscriptions) enter(a Access, asked *subscription, returning bool) (*subscription, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.discover(asked.key, r.broker.backendOf(asked.topic)); err != nil {
		return nil, err
	}
	old := r.named[asked.key]
	if returning && (old == nil || !old.isAsked(asked)) {
		return nil, errSubscriptionEnded
	}
	if old != nil {
		if err := a.checkUse(old); err != nil {
			return nil, err
		}
		if !returning && r.hasOutlivedFleet(old) {
			if err := r.deleteDurable(old); err != nil {
				return nil, err
			}
		}
	}
	sub, err := r.resolve(asked)
	if err == nil {
		err = cmp.Or(r.noteUsed(sub), sub.adopt(asked.owner))
	}
	if err != nil {
		return nil, err
	}
	sub.consumers++
	return sub, nil
}

// hasOutlivedFleet is true of a non-durable subscription from before all members were down.
func (r *subscriptions) hasOutlivedFleet(sub *subscription) bool {
	return sub.stored != nil && !sub.key.durable && sub.consumers == 0 && r.broker.fleet != nil && sub.since < r.broker.fleet.founded.Load()
}

// attachClosed lets a closed consumer give its last outcomes to a new owner. It counts as no consumer.
func (r *subscriptions) attachClosed(c *Consumer, spec ConsumerSpec) error {
	r.mu.Lock()
	sub, err := r.find(c.session.subscriptionKey(spec.Subscription, spec.Durable, spec.Global))
	r.mu.Unlock()
	if err != nil {
		return err
	}
	return sub.stored.use(func(q *queue) error { return q.attach(c, nil, nil) })
}

// isAsked reports whether a request describes the subscription. The config has stated a
// declared one's selector, so a client need not.
func (sub *subscription) isAsked(asked *subscription) bool {
	return sub.pattern() == asked.pattern() && bytes.Equal(sub.skipped, asked.skipped) &&
		(sub.filter.String() == asked.filter.String() || sub.declared && asked.filter == nil)
}

// resolve applies §8.3.2 to §8.3.4 to a request for a named subscription.
func (r *subscriptions) resolve(asked *subscription) (*subscription, error) {
	name, old := asked.key.name, r.named[asked.key]
	if old == nil {
		return asked, r.create(asked)
	}
	switch {
	case old.shared && !asked.shared:
		return nil, errorOf(ErrInUse, "durable subscription %q exists and is shared; ask for it as shared", name)
	case !old.shared && asked.shared:
		return nil, errorOf(ErrInUse, "durable subscription %q exists and is not shared", name)
	case !old.shared && old.consumers > 0:
		return nil, errorOf(ErrInUse, "durable subscription %q is not shared, and already has a consumer", name)
	case old.isAsked(asked):
		return old, nil
	case old.declared:
		return nil, errorOf(ErrInUse, "subscription %q is declared in the config, on %s with selector %q", name, old.topic, old.filter)
	case old.consumers > 0:
		return nil, errorOf(ErrInUse, "subscription %q is active on %s with selector %q", name, old.topic, old.filter)
	}
	if err := r.deleteDurable(old); err != nil {
		return nil, err
	}
	r.broker.log.Warn("replaced a durable subscription and dropped its backlog, as a client asked for another topic or selector",
		"subscription", name, "client", asked.key.clientID)
	return asked, r.create(asked)
}

// adopt gives an owner to an unshared subscription from before there were users.
func (sub *subscription) adopt(user string) error {
	if sub.shared || sub.owner != "" || user == "" {
		return nil
	}
	sub.owner = user
	return sub.save()
}
