package semantics

import (
	"cmp"
	"sync"
)

// subscriptions is the registry of named subscriptions.
type subscriptions struct {
	broker *Broker
	mu     sync.Mutex
	named  map[subscriptionKey]*subscription
	// bindings has the topic of each bound queue's name. It is apart from mu, which is held while backends work.
	bindings sync.Map
}

var errSubscriptionEnded = errorOf(ErrNotFound, "the subscription has ended")

func (r *subscriptions) create(sub *subscription) error {
	// In a fleet, a shared subscription must outlive the gateway that owns it.
	if sub.key.durable || r.broker.fleet != nil && sub.topic.Kind == Topic {
		return r.createDurable(sub)
	}
	err := r.startBuffered(sub)
	if err == nil {
		r.named[sub.key] = sub
	}
	return err
}

func (r *subscriptions) startBuffered(sub *subscription) error {
	b := r.broker
	sub.buffered, sub.since = b.newBufferedQueue(sub.topic, sub.key.name), b.stamps.next()
	sub.buffered.sole = !sub.shared
	sub.tree.add(sub)
	for _, on := range b.topicBackendsUnder(sub.topic) {
		if err := b.followings.join(sub, on); err != nil {
			r.stopBuffered(sub)
			return err
		}
	}
	return nil
}

func (r *subscriptions) stopBuffered(sub *subscription) {
	sub.tree.remove(sub)
	sub.buffered.close(errSubscriptionEnded)
	r.broker.followings.leave(sub)
}

// leave ends a non-durable subscription with its last consumer.
func (r *subscriptions) leave(sub *subscription, how parting) {
	if sub.key.name == "" {
		r.stopBuffered(sub)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	sub = sub.latest()
	switch sub.consumers--; {
	case sub.consumers > 0:
	case sub.stored == nil:
		delete(r.named, sub.key)
		r.stopBuffered(sub)
	case r.broker.fleet != nil && !how.isClients():
		r.resumeIdle(sub)
	case how.shutdown: // the consumer did not choose to leave
	case sub.key.durable:
		r.noteIdle(sub)
	case r.deleteDurable(sub) != nil:
		r.resumeIdle(cmp.Or(r.named[sub.key], sub))
	}
}

// find looks for a durable subscription on every backend.
func (r *subscriptions) find(key subscriptionKey) (*subscription, error) {
	for _, on := range r.broker.backends {
		if err := r.discover(key, on); err != nil {
			return nil, err
		}
	}
	switch sub := r.named[key]; {
	case sub != nil:
		return sub, nil
	case key.clientID == "":
		return nil, errorOf(ErrNotFound, "there is no durable subscription %.80q without a client id", key.name)
	default:
		return nil, errorOf(ErrNotFound, "client id %q has no durable subscription %.80q", key.clientID, key.name)
	}
}

func (r *subscriptions) findFor(a Access, key subscriptionKey) (*subscription, error) {
	sub, err := r.find(key)
	if err != nil {
		return nil, err
	}
	return sub, a.checkUse(sub)
}

func (r *subscriptions) describe(a Access, key subscriptionKey) (ConsumerSpec, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sub, err := r.findFor(a, key)
	if err != nil {
		return ConsumerSpec{}, err
	}
	return ConsumerSpec{
		From: sub.pattern(), Selector: sub.filter.String(), NoLocal: sub.skipped != nil,
		Subscription: key.name, Durable: true, Shared: sub.shared, Global: key.clientID == "",
	}, nil
}

func (r *subscriptions) delete(a Access, key subscriptionKey) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch sub, err := r.findFor(a, key); {
	case err != nil:
		return err
	case sub.declared:
		return errorOf(ErrInUse, "subscription %q is declared in the config; take it out there first", key.name)
	case sub.consumers > 0:
		return errorOf(ErrInUse, "durable subscription %q still has a consumer", key.name)
	default:
		return r.deleteDurable(sub)
	}
}
