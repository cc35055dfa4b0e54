package semantics

import "sync"

// subscriptionKey identifies a named subscription. The topic is no part of it, and
// the durable kinds share their names with each other only (§8.3).
type subscriptionKey struct {
	clientID string
	name     string
	durable  bool
}

// subscription copies the matching messages of a topic into a queue of its own.
type subscription struct {
	key    subscriptionKey
	topic  Destination
	filter *filter
	shared bool
	// since is the stamp of its creation. It skips delayed messages sent before that.
	since int64
	queue *queue
	// storeName is that of a durable subscription's private store.
	storeName string

	// The registry's lock guards these.
	consumers int
	declared  bool
}

// subscriptions is the registry of named subscriptions.
type subscriptions struct {
	broker *Broker
	mu     sync.Mutex
	named  map[subscriptionKey]*subscription
}

var errSubscriptionEnded = errorOf(ErrNotFound, "the subscription has ended")

// join attaches a consumer to the subscription that spec describes, which it creates if need be.
func (r *subscriptions) join(c *Consumer, spec ConsumerSpec, wanted *filter) error {
	asked := &subscription{topic: spec.From, filter: wanted, shared: spec.Shared}
	if !spec.Durable && !spec.Shared {
		r.startBuffered(asked)
		c.subscription = asked
		return asked.queue.attach(c, nil)
	}
	if err := checkName("subscription name", spec.Subscription); err != nil {
		return err
	}
	asked.key = subscriptionKey{c.session.clientID, spec.Subscription, spec.Durable}
	r.mu.Lock()
	defer r.mu.Unlock()
	sub, err := r.resolve(asked)
	if err != nil {
		return err
	}
	if err := sub.queue.attach(c, nil); err != nil {
		return err
	}
	sub.consumers++
	c.subscription = sub
	return nil
}

// resolve applies §8.3.2 to §8.3.4 to a request for a named subscription.
func (r *subscriptions) resolve(asked *subscription) (*subscription, error) {
	name, old := asked.key.name, r.named[asked.key]
	if old == nil {
		return asked, r.create(asked)
	}
	// The config has stated a declared subscription's selector, so a client need not.
	same := old.topic == asked.topic && (old.filter.String() == asked.filter.String() || old.declared && asked.filter == nil)
	switch {
	case old.shared && !asked.shared:
		return nil, errorOf(ErrInUse, "durable subscription %q exists and is shared; ask for it as shared", name)
	case !old.shared && asked.shared:
		return nil, errorOf(ErrInUse, "durable subscription %q exists and is not shared", name)
	case !old.shared && old.consumers > 0:
		return nil, errorOf(ErrInUse, "durable subscription %q is not shared, and already has a consumer", name)
	case same:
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

func (r *subscriptions) create(sub *subscription) error {
	if sub.key.durable {
		return r.createDurable(sub)
	}
	r.startBuffered(sub)
	r.named[sub.key] = sub
	return nil
}

func (r *subscriptions) startBuffered(sub *subscription) {
	sub.queue, sub.since = r.broker.newBufferedQueue(sub.topic, sub.key.name), r.broker.stamps.next()
	r.broker.topics.add(sub)
}

// leave ends a non-durable subscription with its last consumer.
func (r *subscriptions) leave(sub *subscription) {
	if sub.key.name != "" {
		r.mu.Lock()
		defer r.mu.Unlock()
		if sub.consumers--; sub.consumers > 0 || sub.key.durable {
			return
		}
		delete(r.named, sub.key)
	}
	r.broker.topics.remove(sub)
	sub.queue.close(errSubscriptionEnded)
}

func (r *subscriptions) delete(key subscriptionKey) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch sub := r.named[key]; {
	case sub == nil && key.clientID == "":
		return errorOf(ErrNotFound, "there is no durable subscription %.80q without a client id", key.name)
	case sub == nil:
		return errorOf(ErrNotFound, "client id %q has no durable subscription %.80q", key.clientID, key.name)
	case sub.declared:
		return errorOf(ErrInUse, "subscription %q is declared in the config; take it out there first", key.name)
	case sub.consumers > 0:
		return errorOf(ErrInUse, "durable subscription %q still has a consumer", key.name)
	default:
		return r.deleteDurable(sub)
	}
}
