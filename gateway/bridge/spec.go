// Package bridge moves messages from one destination to another, on ordinary
// sessions. Either end may be at another broker.
package bridge

import (
	"slices"

	"jmsgate/semantics"
)

// SubscriptionPrefix begins the name of the durable subscription by which a bridge reads a topic.
const SubscriptionPrefix = "bridge."

// Spec describes one bridge.
type Spec struct {
	Name     string
	From, To End
	Selector string
	// Edits change the headers of what crosses, in order.
	Edits []Edit
}

// End is a destination here or at another broker. It may have wildcards; those of
// To are filled with what those of From matched.
type End struct {
	Destination semantics.Destination
	// Remote is nil for a destination of this gateway.
	Remote *Remote
	// Verbatim, if set, is a remote's own spelling, which Destination only stands in for.
	Verbatim string
	// ClientID and Subscription, if set, have a remote source attach as a durable subscriber that exists.
	ClientID, Subscription string
}

func (e End) String() string {
	switch {
	case e.Remote == nil:
		return e.Destination.String()
	case e.Verbatim != "":
		return e.Verbatim + " at " + e.Remote.String()
	}
	return e.Destination.String() + " at " + e.Remote.String()
}

func (e End) equal(other End) bool {
	a, b := e.Remote, other.Remote
	e.Remote, other.Remote = nil, nil
	return e == other && (a == b || a != nil && b != nil && a.equal(b))
}

// Equal reports whether a reload may leave the bridge as it is.
func (s Spec) Equal(other Spec) bool {
	return s.Name == other.Name && s.Selector == other.Selector && s.From.equal(other.From) && s.To.equal(other.To) &&
		slices.EqualFunc(s.Edits, other.Edits, func(a, b Edit) bool { return a.said == b.said })
}

// Job names what one gateway of a fleet has at a time.
func (s Spec) Job() string { return "bridge." + s.Name }

func (s Spec) subscriptionName() string { return SubscriptionPrefix + s.Name }

// Declarations are what the broker must have made before the bridge starts.
func (s Spec) Declarations(rules semantics.Rules) (declared []semantics.Declaration) {
	switch from := s.From.Destination; {
	case s.From.Remote != nil:
		declared = append(declared, semantics.Declaration{Destination: rules.PolicyFor(from).DeadLetterOf(from)})
	case from.Kind == semantics.Topic:
		declared = append(declared, semantics.Declaration{Destination: from, Subscription: s.subscriptionName(), Selector: s.Selector})
	default:
		declared = append(declared, semantics.Declaration{Destination: from})
	}
	if s.To.Remote == nil {
		declared = append(declared, semantics.Declaration{Destination: s.To.Destination})
	}
	return declared
}
