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
	// since is the stamp of its creation.
	since int64

	// A durable subscription has these,
	stored *storedQueue
	pumps  []*pump
	// and any other has these.
	buffered   *queue
	followings []*following

	// The registry's lock guards these.
	consumers int
	declared  bool
}

// predates reports whether the subscription is old enough for a message. A delayed one
// is published when it is due, for those that existed when it was sent (§7.9).
func (sub *subscription) predates(m *Message) bool {
	schedule := m.schedule()
	return schedule == nil || m.audienceWhenDue() || sub.since <= schedule.sentAt()
}

func (sub *subscription) attach(c *Consumer) error {
	c.subscription = sub
	if sub.stored != nil {
		return sub.stored.attach(c, nil)
	}
	return sub.buffered.attach(c, nil)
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
	asked.key = subscriptionKey{c.session.clientID, spec.Subscription, spec.Durable}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.discover(asked.key, r.broker.backendOf(spec.From)); err != nil {
		return err
	}
	sub, err := r.resolve(asked)
	if err != nil {
		return err
	}
	sub.consumers++
	if err = sub.attach(c); err != nil {
		r.leaveNamed(sub)
	}
	return err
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
	err := r.startBuffered(sub)
	if err == nil {
		r.named[sub.key] = sub
	}
	return err
}

func (r *subscriptions) startBuffered(sub *subscription) error {
	b := r.broker
	sub.buffered, sub.since = b.newBufferedQueue(sub.topic, sub.key.name), b.stamps.next()
	b.topics.add(sub)
	for _, on := range b.topicBackendsUnder(sub.topic) {
		if err := b.followings.join(sub, on); err != nil {
			r.stopBuffered(sub)
			return err
		}
	}
	return nil
}

func (r *subscriptions) stopBuffered(sub *subscription) {
	r.broker.topics.remove(sub)
	sub.buffered.close(errSubscriptionEnded)
	r.broker.followings.leave(sub)
}

// leave ends a non-durable subscription with its last consumer.
func (r *subscriptions) leave(sub *subscription) {
	if sub.key.name == "" {
		r.stopBuffered(sub)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.leaveNamed(sub)
}

func (r *subscriptions) leaveNamed(sub *subscription) {
	if sub.consumers--; sub.consumers == 0 && !sub.key.durable {
		delete(r.named, sub.key)
		r.stopBuffered(sub)
	}
}

func (r *subscriptions) delete(key subscriptionKey) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, on := range r.broker.backends {
		if err := r.discover(key, on); err != nil {
			return err
		}
	}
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
