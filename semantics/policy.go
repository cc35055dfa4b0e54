package semantics

import (
	"math"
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
}

// Rules are tried in order, and the first match wins.
type Rules []Rule

// PolicyFor returns the policy of a destination.
func (r Rules) PolicyFor(d Destination) Policy {
	for _, rule := range r {
		if rule.Match.Covers(d) {
			return rule.Policy
		}
	}
	return DefaultPolicy()
}
