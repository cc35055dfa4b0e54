package semantics

import (
	"slices"
	"strings"
	"time"
)

// subscriptionKey identifies a named subscription. The topic is no part of it, and
// the durable kinds share their names with each other only (§8.3).
type subscriptionKey struct {
	clientID string
	name     string
	durable  bool
	// bound says that the name is that of a client's queue; see bind.
	bound bool
}

// subscription copies the matching messages of a topic into a queue of its own.
type subscription struct {
	key   subscriptionKey
	topic Destination
	// narrowed is set if the topic was asked for with a # before its last word.
	narrowed wordPattern
	filter   *filter
	shared   bool
	// skipped is the mark of the sender whose messages a no-local subscription does not get.
	skipped []byte
	// since is the stamp of its creation.
	since int64

	// told is closed once the rest of a fleet knows of it, if this gateway made it.
	told <-chan struct{}

	// A durable subscription, or any shared one in a fleet, has these,
	home   *backend
	stored *storedQueue
	pumps  []*pump
	// and any other has these.
	buffered   *queue
	followings []*following
	tree       *topicTree

	// The registry's lock guards these.
	consumers int
	declared  bool
	// owner is the user who made it. It is empty if there was none, or the config did.
	owner string
	// successor has taken its place since its declaration was edited.
	successor *subscription
	// idleSince is 0 unless the subscription may expire, and has no consumer.
	idleSince int64
	expiry    *time.Timer
}

// setPattern takes the topic as a client asked for it.
func (sub *subscription) setPattern(pattern Destination) {
	sub.topic = widened(pattern)
	if words := strings.Split(pattern.Name, wordSeparator); slices.Contains(words[:len(words)-1], anyWords) {
		sub.narrowed = words
	}
}

func (sub *subscription) pattern() Destination {
	if sub.narrowed == nil {
		return sub.topic
	}
	return Destination{sub.topic.Kind, strings.Join(sub.narrowed, wordSeparator)}
}

// takes reports whether a message that matches the topic and the selector is for the subscription.
func (sub *subscription) takes(m *Message) bool {
	if sub.skipped != nil && m.comesFrom(sub.skipped) {
		return false
	}
	if sub.narrowed != nil && !sub.narrowed.matches(string(m.field(fieldDestination))) {
		return false
	}
	// A delayed message is published when it is due, for those that existed when it was sent (§7.9).
	schedule := m.schedule()
	return schedule == nil || m.audienceWhenDue() || sub.since <= schedule.sentAt()
}

func (sub *subscription) attach(c *Consumer) error {
	c.subscription = sub
	if sub.stored != nil {
		return sub.stored.use(func(q *queue) error { return q.attach(c, nil, nil) })
	}
	return sub.buffered.attach(c, nil, nil)
}
