package semantics

import "strings"

// virtualTopicOf finds the topic that fills ActiveMQ's Consumer.NAME.VirtualTopic.T. If that is a pattern,
// the queue has a plain name in its place.
func virtualTopicOf(name Destination) (queue, topic Destination, ok bool) {
	const topicAt = 2
	if name.Kind != Queue || !strings.HasPrefix(name.Name, "Consumer"+wordSeparator) {
		return queue, topic, false
	}
	words := strings.Split(widened(name).Name, wordSeparator)
	if len(words) < topicAt+2 || words[1] == anyWord || words[topicAt] != "VirtualTopic" {
		return queue, topic, false
	}
	topic = Destination{Topic, strings.Join(words[topicAt:], wordSeparator)}
	for i, word := range words {
		switch word {
		case anyWord:
			words[i] = "(any)"
		case anyRest:
			words[i] = "(rest)"
		}
	}
	return Destination{Queue, strings.Join(words, wordSeparator)}, topic, true
}

func bindingKey(queue Destination) subscriptionKey {
	return subscriptionKey{name: queue.Name, durable: true, bound: true}
}

// bind has a client's queue get a copy of each message of a topic. It is a durable
// subscription whose store is that queue.
func (r *subscriptions) bind(queue, topic Destination) error {
	if queue.IsPattern() {
		return errorOf(ErrInvalid, "cannot bind %s to %s: the queue has a wildcard", queue, topic)
	}
	key := bindingKey(queue)
	made := &subscription{key: key, shared: true}
	made.setPattern(topic)
	defer r.awaitKnown(made)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.discover(key, r.broker.backendOf(made.topic)); err != nil {
		return err
	}
	switch old := r.named[key]; {
	case old == nil:
		return r.createDurable(made)
	case old.pattern() != made.pattern():
		return errorOf(ErrInUse, "%s already gets the messages of %s, and a queue has one address", queue, old.pattern())
	}
	return nil
}

// topicFilling finds the topic whose messages a queue gets, or would get from its first consumer on.
func (r *subscriptions) topicFilling(queue Destination) (Destination, bool) {
	if topic, bound := r.bindings.Load(queue.Name); bound {
		return topic.(Destination), true
	}
	_, topic, virtual := virtualTopicOf(queue)
	return topic, virtual
}

func (r *subscriptions) noteBinding(sub *subscription) {
	if sub.key.bound {
		r.bindings.Store(sub.key.name, sub.topic)
		r.broker.enforceRightsSoon()
	}
}

func (r *subscriptions) forgetBinding(sub *subscription) {
	if sub.key.bound {
		r.bindings.Delete(sub.key.name)
	}
}

// discoverBinding learns whether another gateway has bound a queue.
func (r *subscriptions) discoverBinding(queue Destination) (err error) {
	if _, known := r.topicFilling(queue); known || queue.Kind != Queue {
		return nil
	}
	for _, on := range r.broker.backends {
		if on.traits.Shared && err == nil {
			r.mu.Lock()
			err = r.discover(bindingKey(queue), on)
			r.mu.Unlock()
		}
	}
	return err
}

// copyOf is the message as the subscription stores it.
func (sub *subscription) copyOf(m *Message) *Message {
	if !sub.key.bound {
		return m
	}
	var draft Draft
	m.Unpack(&draft)
	draft.readdress(sub.stored.name)
	draft.limitLife(sub.stored.policy.get().DefaultTTL.Milliseconds(), nowMillis())
	return &Message{head: draft.AppendHead(nil), body: m.body}
}
