package semantics

import (
	"cmp"
	"slices"
)

// Access answers what one user may do, by the settings in force when it was made.
// It is the one check, for every protocol and every road to a destination.
type Access struct {
	broker   *Broker
	settings *settings
	user     string
	// rights is nil where nothing is denied.
	rights *Rights
}

// AccessOf gives all rights on a gateway that has no users, and otherwise none to a stranger.
func (b *Broker) AccessOf(user string) Access {
	a := Access{broker: b, settings: b.settings.Load(), user: user}
	if len(a.settings.users) > 0 {
		if a.rights = a.settings.users[user]; a.rights == nil {
			a.rights = noRights
		}
	}
	return a
}

var noRights = new(Rights)

func (s *Session) access() Access { return s.broker.accessFor(s.identity) }

func (b *Broker) accessFor(who *Identity) Access {
	if who == nil {
		return Access{broker: b, settings: b.settings.Load()}
	}
	return b.AccessOf(who.User)
}

// IsAdmin reports whether the user may administer every destination, and so the gateway itself.
func (a Access) IsAdmin() bool {
	return a.rights == nil || a.rights.grant(MayAdminister, allQueues) && a.rights.grant(MayAdminister, allTopics)
}

// IsMonitor reports whether the user may see every list and metric. That gives no right to a message.
func (a Access) IsMonitor() bool { return a.IsAdmin() || a.rights.Monitor }

// May reports whether the user has a right on a destination, or on all that a pattern matches.
func (a Access) May(right Right, d Destination) bool {
	_, _, lacks := a.lacks(right, d)
	return !lacks
}

// Check is May with an ErrDenied that says what is lacking.
func (a Access) Check(right Right, d Destination) error {
	switch needed, on, lacks := a.lacks(right, d); {
	case !lacks:
		return nil
	case on != d:
		return errorOf(ErrDenied, "user %q is not authorized to %s %s, which %s leads to", a.user, needed, on, d)
	default:
		return errorOf(ErrDenied, "user %q is not authorized to %s %s", a.user, right, d)
	}
}

// lacks finds a right that the user needs and has not, on d or on what d leads to.
func (a Access) lacks(right Right, d Destination) (needed Right, on Destination, found bool) {
	if a.rights == nil {
		return 0, d, false
	}
	if d.Kind != Queue && d.Kind != Topic {
		// Only those who were asked for a reply know the name of a temporary destination.
		return right, d, (right != MaySend || !d.Kind.IsTemporary()) && !a.IsAdmin()
	}
	pattern := widened(d)
	if !a.rights.grant(right, pattern) {
		return right, d, true
	}
	for _, alias := range a.settings.aliases {
		if pattern.Covers(alias.Name) && !a.rights.grant(right, alias.Of) {
			return right, alias.Of, true
		}
	}
	if right != MaySend && d.Kind == Queue {
		if topic, filled := a.broker.subscriptions.topicFilling(d); filled {
			return a.lacks(MayReceive, topic)
		}
	}
	return 0, d, false
}

// CheckSubscription says why the user may not receive from, or administer, a named subscription.
// One that has an owner is for that user, and for those who administer its topic.
func (a Access) CheckSubscription(right Right, owner string, topic Destination) error {
	if owner != "" && owner != a.user && !a.May(MayAdminister, topic) {
		return errorOf(ErrDenied, "user %q is not authorized to use this subscription: it is another's", a.user)
	}
	return a.Check(right, topic)
}

// checkUse is for joining, replacing, describing and deleting.
func (a Access) checkUse(sub *subscription) error {
	if sub.owner != "" && sub.owner == a.user {
		return nil
	}
	return a.CheckSubscription(MayReceive, sub.owner, sub.topic)
}

// checkSource leaves temporary destinations to ownTemporary, and the queues of a pattern to queueWatch.take.
func (a Access) checkSource(from Destination) error {
	if from.Kind.IsTemporary() {
		return nil
	}
	return a.Check(MayReceive, from)
}

// checkNewSource also looks for a binding that this gateway has not heard of, if the user may lack its topic.
func (a Access) checkNewSource(from Destination) error {
	if err := a.checkSource(from); err != nil || a.rights == nil || a.rights.grant(MayReceive, allTopics) {
		return err
	}
	return cmp.Or(a.broker.subscriptions.discoverBinding(from), a.checkSource(from))
}

// checkSubscribe comes before anything is attached or made.
func (a Access) checkSubscribe(spec ConsumerSpec) error {
	for _, from := range spec.sources() {
		if err := a.checkNewSource(from); err != nil {
			return err
		}
	}
	if _, filled := a.broker.subscriptions.topicFilling(spec.From); filled || spec.Bind == (Destination{}) {
		return nil
	}
	// A new binding puts messages in the queue, for good.
	return a.Check(MaySend, spec.From)
}

// sources are all that a consumer names.
func (spec ConsumerSpec) sources() []Destination {
	sources := slices.Insert(slices.Clone(spec.Also), 0, spec.From)
	if spec.Bind != (Destination{}) {
		sources = append(sources, spec.Bind)
	}
	return sources
}
