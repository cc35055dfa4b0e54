package semantics

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// subscriptionPrefix begins the name of a durable subscription's store, which is
	// also the key of its record.
	subscriptionPrefix  = "subscription."
	feedPrefix          = "feed."
	subscriptionVersion = 1
)

// subscriptionRecord is the stored form of a durable subscription. It is written
// before the stores are made and deleted after them, so a crash leaves no store
// without its record.
type subscriptionRecord struct {
	Version   int    `json:"version"`
	ClientID  string `json:"client_id,omitempty"`
	Name      string `json:"name"`
	Topic     string `json:"topic"`
	Selector  string `json:"selector,omitempty"`
	Shared    bool   `json:"shared,omitempty"`
	NoLocal   bool   `json:"no_local,omitempty"`
	Bound     bool   `json:"bound,omitempty"`
	Transient bool   `json:"transient,omitempty"`
	Owner     string `json:"owner,omitempty"`
	Since     int64  `json:"since"`
	IdleSince int64  `json:"idle_since,omitempty"`
}

// label is plain enough for any backend, and the same on every gateway, so that the
// stores of a declared subscription can be made beforehand.
func (k subscriptionKey) label() string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, k.name)
	if k.bound {
		k.clientID = "\x00" // which no client id can be
	} else if !k.durable {
		k.clientID += "\x01"
	}
	hash := sha256.Sum256([]byte(k.clientID + "\x00" + k.name))
	return fmt.Sprintf("%.40s.%x", readable, hash[:10])
}

func (k subscriptionKey) storeName() Destination {
	return Destination{Private, subscriptionPrefix + k.label()}
}
func (k subscriptionKey) feedName() Destination { return Destination{Private, feedPrefix + k.label()} }

func isSubscriptionStore(name Destination) bool {
	return name.Kind == Private && strings.HasPrefix(name.Name, subscriptionPrefix)
}

func (r *subscriptions) createDurable(sub *subscription) error {
	sub.home = r.broker.backendOf(sub.topic)
	sub.since = cmp.Or(sub.since, r.broker.stamps.next())
	if err := sub.save(); err != nil {
		return err
	}
	err := r.openDurable(sub)
	if err != nil {
		// If this fails too, the subscription is there after the next start.
		_ = sub.erase()
	}
	sub.told = r.broker.fleet.tell(subscriptionChanged{sub.home.name, sub.key.exported()})
	return err
}

func (r *subscriptions) openDurable(sub *subscription) (err error) {
	b := r.broker
	r.noteBinding(sub) // before the queue is made, which wildcard consumers then join
	if sub.key.bound {
		sub.stored, err = b.queue(Destination{Queue, sub.key.name}) // pinned for good
	} else if sub.stored, err = b.openStoredQueue(sub.home, sub.key.storeName(), sub.topic, sub.key.name); err == nil {
		sub.stored.sole = !sub.shared
	}
	if err == nil {
		if err = r.startPumps(sub); err != nil {
			sub.stop(err)
		}
	}
	if err != nil {
		r.forgetBinding(sub)
		return err
	}
	r.named[sub.key] = sub
	b.topics.add(sub)
	return nil
}

func (r *subscriptions) startPumps(sub *subscription) error {
	sub.pumps = nil
	sources := r.broker.topicBackendsUnder(sub.topic)
	// The config may have moved the topic since, and what its first backend has collected is still owed.
	if sub.home.topics != nil && !slices.Contains(sources, sub.home) {
		sources = append(sources, sub.home)
	}
	for _, from := range sources {
		p, err := r.broker.startPump(sub, from)
		if err != nil {
			return err
		}
		sub.pumps = append(sub.pumps, p)
	}
	return nil
}

func (sub *subscription) stopPumps() {
	for _, p := range sub.pumps {
		p.close()
	}
}

func (sub *subscription) stop(cause error) {
	sub.stopPumps()
	if sub.expiry != nil {
		sub.expiry.Stop()
	}
	if !sub.key.bound {
		sub.stored.close(cause)
	}
}

func (sub *subscription) save() error {
	value, err := json.Marshal(subscriptionRecord{
		Version: subscriptionVersion, ClientID: sub.key.clientID, Name: sub.key.name, Topic: sub.pattern().Name, Selector: sub.filter.String(),
		Shared: sub.shared, NoLocal: sub.skipped != nil, Bound: sub.key.bound, Transient: !sub.key.durable, Owner: sub.owner, Since: sub.since, IdleSince: sub.idleSince,
	})
	if err != nil {
		return err
	}
	return sub.home.applyNow(&Batch{Records: []Record{{sub.key.storeName().Name, value}}, Sync: true})
}

// erase deletes what is stored of a subscription that has stopped.
func (sub *subscription) erase() error {
	var stores []*target
	if sub.stored != nil && !sub.key.bound {
		stores = append(stores, sub.stored.target)
	}
	for _, p := range sub.pumps {
		stores = append(stores, p.feed.target)
	}
	for _, t := range stores {
		if err := t.store.Delete(); errors.Is(err, ErrClaimed) {
			return errorOf(ErrInUse, "durable subscription %q is in use on another gateway", sub.key.name)
		} else if err != nil {
			return t.backend.explain(err)
		}
	}
	return sub.home.applyNow(&Batch{Records: []Record{{Key: sub.key.storeName().Name}, {Key: pausedKey(sub.key.storeName())}}, Sync: true})
}

// forget ends this gateway's copy of a stored subscription.
func (r *subscriptions) forget(sub *subscription) {
	delete(r.named, sub.key)
	r.broker.topics.remove(sub)
	sub.stop(errSubscriptionEnded)
	if r.forgetBinding(sub); sub.key.bound {
		sub.stored.pins.unpin()
	}
}

func (r *subscriptions) deleteDurable(sub *subscription) error {
	if sub.key.durable && sub.stored.inTransaction() {
		return errorOf(ErrInUse, "durable subscription %q has messages in an open transaction", sub.key.name)
	}
	r.forget(sub)
	err := r.broker.fleet.eraseAlone(sub, sub.erase)
	if err != nil {
		again := *sub
		return errors.Join(err, r.openDurable(&again))
	}
	return nil
}

func declaredSubscriptions(declarations []Declaration) (declared map[subscriptionKey]*subscription, err error) {
	declared = map[subscriptionKey]*subscription{}
	for _, d := range declarations {
		key, topic, ok := d.subscription()
		if !ok {
			continue
		}
		sub := &subscription{key: key, topic: topic, shared: true, declared: true, owner: d.Owner}
		if sub.filter, err = parseSelector(d.Selector); err != nil {
			return nil, fmt.Errorf("declared subscription %q: %w", d.Subscription, err)
		}
		declared[sub.key] = sub
	}
	return declared, nil
}

// start opens the stored and the declared subscriptions.
func (r *subscriptions) start(declarations []Declaration) error {
	declared, err := declaredSubscriptions(declarations)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, on := range r.broker.backends {
		if err := r.load(on, declared); err != nil {
			return err
		}
	}
	for key, sub := range declared {
		if r.named[key] == nil {
			if err := r.createDurable(sub); err != nil {
				return err
			}
		}
	}
	return nil
}

func readSubscriptions(on *backend, prefix string) (map[subscriptionKey]*subscriptionRecord, error) {
	values, err := on.State(prefix)
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot read the subscriptions on backend %s: %w", on.name, err)
	}
	records := map[subscriptionKey]*subscriptionRecord{}
	for key, value := range values {
		record := new(subscriptionRecord)
		if err := decodeRecord(value, record, &record.Version, subscriptionVersion); err != nil {
			return nil, fmt.Errorf("%s on backend %s: %w", key, on.name, err)
		}
		records[record.key()] = record
	}
	return records, nil
}

func (record *subscriptionRecord) key() subscriptionKey {
	return subscriptionKey{record.ClientID, record.Name, !record.Transient, record.Bound}
}

func (r *subscriptions) load(on *backend, declared map[subscriptionKey]*subscription) error {
	records, err := readSubscriptions(on, subscriptionPrefix)
	for key, record := range records {
		if err := r.loadOne(on, record, declared); err != nil {
			return fmt.Errorf("subscription %q on backend %s: %w", key.name, on.name, err)
		}
	}
	return err
}

func (r *subscriptions) loadOne(on *backend, record *subscriptionRecord, declared map[subscriptionKey]*subscription) error {
	wanted, err := parseSelector(record.Selector)
	if err != nil {
		return err
	}
	key := record.key()
	if other := r.named[key]; other != nil {
		return fmt.Errorf("durable subscription %q is on backend %s too", key.name, other.home.name)
	}
	r.broker.stamps.after(record.Since)
	// An edited declaration changes what is collected from now on, and keeps the backlog.
	sub := declared[key]
	if sub == nil {
		sub = &subscription{key: key, filter: wanted, shared: record.Shared, owner: record.Owner, idleSince: record.IdleSince}
		sub.setPattern(Destination{Topic, record.Topic})
		if record.NoLocal {
			sub.skipped = markOf(record.ClientID)
		}
	}
	sub.since, sub.home = record.Since, on
	if err := r.openDurable(sub); err != nil {
		return err
	}
	sub.stored.inherit()
	r.resumeIdle(sub)
	if sub.idleSince == 0 && record.IdleSince != 0 || sub.pattern().Name != record.Topic || sub.filter.String() != record.Selector ||
		sub.shared != record.Shared || sub.owner != record.Owner {
		return sub.save()
	}
	return nil
}

// targetNamed returns nil if no subscription has that store.
func (r *subscriptions) targetNamed(name Destination) *target {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sub := range r.named {
		if sub.stored != nil && sub.stored.target.name == name {
			return sub.stored.target
		}
	}
	return nil
}
