package semantics

import (
	"context"
	"errors"
	"time"
)

// subscriptionName is a subscriptionKey on its way to another member.
type subscriptionName struct {
	ClientID, Name string
	Durable, Bound bool
}

func (k subscriptionKey) exported() subscriptionName {
	return subscriptionName{k.clientID, k.name, k.durable, k.bound}
}

func (n subscriptionName) key() subscriptionKey {
	return subscriptionKey{n.ClientID, n.Name, n.Durable, n.Bound}
}

// subscriptionChanged says that the member has made or deleted a stored subscription.
type subscriptionChanged struct {
	Backend string
	Name    subscriptionName
}

func (c subscriptionChanged) answer(_ context.Context, f *fleet) (any, error) {
	r, on := &f.broker.subscriptions, f.broker.backends[c.Backend]
	if on == nil || !isClosed(f.ready) {
		f.found.send()
		return true, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if isClosed(f.broker.stop) {
		return true, nil
	}
	return true, r.refresh(c.Name.key(), on)
}

// discover opens a stored subscription that another gateway has made since this one started.
// In a fleet, one that is not in use here may also have been deleted or replaced.
func (r *subscriptions) discover(key subscriptionKey, on *backend) error {
	old, inFleet := r.named[key], r.broker.fleet != nil
	if !on.traits.Shared || !key.durable && !inFleet || old != nil && (!inFleet || old.consumers > 0 || old.declared || key.bound || old.stored == nil) {
		return nil
	}
	return r.refresh(key, on)
}

func (r *subscriptions) refresh(key subscriptionKey, on *backend) error {
	loading, err := r.broker.fleet.beginLoading(key)
	defer loading.release()
	if err != nil {
		return err
	}
	records, err := readSubscriptions(on, key.storeName().Name)
	if err != nil {
		return err
	}
	return r.conform(key, on, records[key])
}

func (r *subscriptions) refreshAll(on *backend) error {
	// A first read, without the lock, finds the few that differ.
	records, err := readSubscriptions(on, subscriptionPrefix)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	differing := map[subscriptionKey]bool{}
	for key, record := range records {
		differing[key] = r.named[key] == nil || r.named[key].since != record.Since
	}
	for key, sub := range r.named {
		differing[key] = differing[key] || sub.home == on && records[key] == nil
	}
	for key, differs := range differing {
		if !differs {
			continue
		}
		if err := r.refresh(key, on); err != nil && !isMoved(err) {
			return err
		}
	}
	return nil
}

// conform makes this gateway's copy of a subscription what its record, which may be nil, says.
func (r *subscriptions) conform(key subscriptionKey, on *backend, record *subscriptionRecord) error {
	switch old := r.named[key]; {
	case old == nil:
	case old.home != on || old.consumers > 0:
		return nil
	case record != nil && (old.declared || old.since == record.Since):
		old.since, old.idleSince, old.owner = record.Since, record.IdleSince, record.Owner
		return nil
	case old.declared:
		return nil
	default:
		r.forget(old)
	}
	if record == nil {
		return nil
	}
	return r.loadOne(on, record, nil)
}

// deleteAnywhere has a subscription's owner delete it.
func (r *subscriptions) deleteAnywhere(who *Identity, key subscriptionKey) error {
	f, question := r.broker.fleet, deleteSubscription{who, key.exported()}
	if f == nil {
		return r.delete(r.broker.accessFor(who), key)
	}
	return f.untilOwned(func() error {
		_, err := question.answer(f.running, f)
		if owner := ownerIn(err); owner != "" {
			_, err = ask[bool](f.running, f, owner, question)
		}
		return err
	})
}

type deleteSubscription struct {
	Who  *Identity
	Name subscriptionName
}

func (d deleteSubscription) answer(_ context.Context, f *fleet) (any, error) {
	stake, err := f.reserve(&target{backend: f.roll(), name: d.Name.key().storeName()})
	if err != nil {
		return nil, err
	}
	defer stake.release()
	return true, f.broker.subscriptions.delete(f.broker.accessFor(d.Who), d.Name.key())
}

// Opening a subscription makes its stores, so no member may do that while another deletes them.
// Each says what it is about before it asks, and so at least one of two sees the other.
func (f *fleet) intend(verb string, key subscriptionKey) *stake {
	return f.stakes.add(f.intention(verb, key), standingOpening)
}

func (f *fleet) isIntended(verb string, key subscriptionKey) bool {
	member, _ := f.ownerOf(stakeKey(f.intention(verb, key)))
	return member != ""
}

func (f *fleet) intention(verb string, key subscriptionKey) *target {
	return &target{backend: f.roll(), name: Destination{Private, verb + " " + key.label()}}
}

func (f *fleet) beginLoading(key subscriptionKey) (*stake, error) {
	if f == nil {
		return nil, nil
	}
	loading := f.intend("load", key)
	if f.isIntended("delete", key) {
		return loading, errorOf(errMoved, "another gateway is deleting subscription %q", key.name)
	}
	return loading, nil
}

// eraseAlone keeps the other members off a subscription's stores while erase runs, and then tells them.
func (f *fleet) eraseAlone(sub *subscription, erase func() error) error {
	if f == nil {
		return erase()
	}
	defer f.tell(subscriptionChanged{sub.home.name, sub.key.exported()})
	defer f.intend("delete", sub.key).release()
	for f.isIntended("load", sub.key) && pause(f.broker.stop, ownerPause/10) {
	}
	for _, p := range sub.pumps {
		defer f.stakes.add(p.feed.target, standingOpening).release()
	}
	// A member may have been just about to claim a feed.
	for deadline := time.Now().Add(claimPause); ; {
		for _, p := range sub.pumps {
			askEach[bool](f.running, f, f.InReach(), stepDown{stakeKey(p.feed.target)})
		}
		if err := erase(); !errors.Is(err, ErrInUse) || time.Now().After(deadline) || !pause(f.broker.stop, ownerPause) {
			return err
		}
	}
}

// awaitKnown comes before a subscriber's receipt, without the registry's lock. Each sender's
// gateway applies max_backlog, and can do so only to a subscription that it knows.
func (r *subscriptions) awaitKnown(sub *subscription) {
	if sub.told != nil && r.broker.settings.Load().limitsBacklogs {
		<-sub.told
	}
}
