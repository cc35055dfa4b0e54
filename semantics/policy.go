package semantics

import (
	"cmp"
	"math"
	"strings"
	"time"
)

const deadLetterPrefix = "DLQ."

// Policy is what an operator may choose for a destination.
type Policy struct {
	// MaxDeliveries is the number of failures that makes a dead letter.
	MaxDeliveries int
	// The first retry is at once. The second waits RedeliveryDelay, and each later
	// one RedeliveryBackoff times longer, up to RedeliveryMaxDelay.
	RedeliveryDelay    time.Duration
	RedeliveryBackoff  float64
	RedeliveryMaxDelay time.Duration
	// DeadLetter is a queue, or zero for /queue/DLQ.<name>.
	DeadLetter Destination
	// PriorityWindow is the number of waiting messages that are sorted by priority.
	PriorityWindow int
	// MaxBacklog is the number of unacknowledged messages at which sends are refused; 0 is none.
	MaxBacklog int
	// AlertBacklog is the depth from which operators are warned; 0 is none.
	AlertBacklog int
	// DefaultTTL is the time to live of a message that has no expiration; 0 is for ever.
	DefaultTTL time.Duration
	// SubscriptionExpiry deletes a durable subscription that has had no consumer for so long; 0 is never.
	SubscriptionExpiry time.Duration
	// DeadLetterExpired makes dead letters of expired messages.
	DeadLetterExpired bool
}

// DefaultPolicy applies where no rule matches.
func DefaultPolicy() Policy {
	return Policy{
		MaxDeliveries:      10,
		RedeliveryDelay:    time.Second,
		RedeliveryBackoff:  2,
		RedeliveryMaxDelay: time.Minute,
		PriorityWindow:     10_000,
	}
}

// DeadLetterOf is where the messages of source go once they have failed too often.
func (p Policy) DeadLetterOf(source Destination) Destination {
	if p.DeadLetter != (Destination{}) {
		return p.DeadLetter
	}
	if source.Kind.IsTemporary() {
		source.Name = "temporary" // a queue for each would never be found
	}
	return Destination{Queue, deadLetterPrefix + source.Name}
}

func (p Policy) retryDelay(failures uint32) time.Duration {
	if failures < 2 || p.RedeliveryDelay == 0 {
		return 0
	}
	delay := float64(p.RedeliveryDelay) * math.Pow(p.RedeliveryBackoff, float64(failures-2))
	return time.Duration(min(delay, float64(p.RedeliveryMaxDelay)))
}

// Rule gives a policy to the destinations that match a pattern.
type Rule struct {
	Match  Destination
	Policy Policy
	// Backend is empty for the default one.
	Backend string
}

// Rules are tried in order, and the first match wins.
type Rules []Rule

// PolicyFor returns the policy of a destination.
func (r Rules) PolicyFor(d Destination) Policy {
	if rule := r.ruleFor(d); rule != nil {
		return rule.Policy
	}
	return DefaultPolicy()
}

// BackendFor names the backend of a destination, or is empty for the default one.
// A dead-letter queue that no rule places is with its source. Its name does not tell
// a queue's from a topic's, so a rule for all topics does not count.
func (r Rules) BackendFor(d Destination) string {
	backend := r.placed(d)
	source, isDeadLetters := strings.CutPrefix(d.Name, deadLetterPrefix)
	if backend != "" || !isDeadLetters || d.Kind != Queue {
		return backend
	}
	if rule := r.ruleFor(Destination{Topic, source}); rule != nil && !rule.Match.Covers(allTopics) {
		backend = rule.Backend
	}
	return cmp.Or(r.placed(Destination{Queue, source}), backend)
}

func (r Rules) placed(d Destination) string {
	if rule := r.ruleFor(d); rule != nil {
		return rule.Backend
	}
	return ""
}

func (r Rules) ruleFor(d Destination) *Rule {
	for i := range r {
		if r[i].Match.Covers(d) {
			return &r[i]
		}
	}
	return nil
}
