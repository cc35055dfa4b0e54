package semantics

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	// subscriptionPrefix begins the name of a durable subscription's store, which is
	// also the key of its record.
	subscriptionPrefix  = "subscription."
	subscriptionVersion = 1
)

// subscriptionRecord is the stored form of a durable subscription.
type subscriptionRecord struct {
	Version  int    `json:"version"`
	ClientID string `json:"client_id,omitempty"`
	Name     string `json:"name"`
	Topic    string `json:"topic"`
	Selector string `json:"selector,omitempty"`
	Shared   bool   `json:"shared,omitempty"`
	Since    int64  `json:"since"`
}

// createDurable makes the store before the record, and deleteDurable removes it
// after. A crash in between leaves only a store, which load deletes.
func (r *subscriptions) createDurable(sub *subscription) error {
	sub.storeName, sub.since = subscriptionPrefix+randomName(), r.broker.stamps.next()
	if err := r.openDurable(sub); err != nil {
		return err
	}
	if err := r.save(sub); err != nil {
		sub.queue.close(err)
		return err
	}
	r.activate(sub)
	return nil
}

func (r *subscriptions) openDurable(sub *subscription) error {
	store, err := r.broker.backend.Declare(Destination{Private, sub.storeName})
	if err != nil {
		return errorOf(ErrUnavailable, "cannot store subscription %q: %w", sub.key.name, err)
	}
	sub.queue, err = r.broker.newStoredQueue(sub.topic, sub.key.name, store)
	return err
}

func (r *subscriptions) activate(sub *subscription) {
	r.named[sub.key] = sub
	r.broker.topics.add(sub)
}

func (r *subscriptions) save(sub *subscription) error {
	value, err := json.Marshal(subscriptionRecord{
		subscriptionVersion, sub.key.clientID, sub.key.name, sub.topic.Name, sub.filter.String(), sub.shared, sub.since,
	})
	if err != nil {
		return err
	}
	return r.broker.applyNow(&Batch{Records: []Record{{sub.storeName, value}}, Sync: true})
}

func (r *subscriptions) deleteDurable(sub *subscription) error {
	q := sub.queue
	q.mu.Lock()
	inTransactions := q.inTransactions
	q.mu.Unlock()
	if inTransactions > 0 {
		return errorOf(ErrInUse, "durable subscription %q has messages in an open transaction", sub.key.name)
	}
	if err := r.broker.applyNow(&Batch{Records: []Record{{Key: sub.storeName}}, Sync: true}); err != nil {
		return err
	}
	delete(r.named, sub.key)
	r.broker.topics.remove(sub)
	q.close(errSubscriptionEnded)
	return backendError(q.stores[0].Delete())
}

// load starts the stored and the declared subscriptions.
func (r *subscriptions) load(stores []Destination, declarations []Declaration) error {
	records, err := r.broker.backend.State(subscriptionPrefix)
	if err != nil {
		return err
	}
	declared := map[subscriptionKey]*subscription{}
	for _, d := range declarations {
		if d.Subscription == "" {
			continue
		}
		sub := &subscription{key: subscriptionKey{"", d.Subscription, true}, topic: d.Destination, shared: true, declared: true}
		if sub.filter, err = parseSelector(d.Selector); err != nil {
			return fmt.Errorf("declared subscription %q: %w", d.Subscription, err)
		}
		declared[sub.key] = sub
	}
	for storeName, value := range records {
		if err := r.loadOne(storeName, value, declared); err != nil {
			return fmt.Errorf("stored subscription %s: %w", storeName, err)
		}
	}
	for key, sub := range declared {
		if r.named[key] == nil {
			if err := r.createDurable(sub); err != nil {
				return err
			}
		}
	}
	return r.deleteOrphans(stores, records)
}

func (r *subscriptions) loadOne(storeName string, value []byte, declared map[subscriptionKey]*subscription) error {
	var record subscriptionRecord
	if err := json.Unmarshal(value, &record); err != nil {
		return err
	}
	if record.Version != subscriptionVersion {
		return fmt.Errorf("it has format version %d, and this release reads %d", record.Version, subscriptionVersion)
	}
	wanted, err := parseSelector(record.Selector)
	if err != nil {
		return err
	}
	r.broker.stamps.after(record.Since)
	key := subscriptionKey{record.ClientID, record.Name, true}
	// An edited declaration changes what is collected from now on, and keeps the backlog.
	sub := declared[key]
	if sub == nil {
		sub = &subscription{key: key, topic: Destination{Topic, record.Topic}, filter: wanted, shared: record.Shared}
	}
	sub.storeName, sub.since = storeName, record.Since
	if err := r.openDurable(sub); err != nil {
		return err
	}
	r.activate(sub)
	if sub.topic.Name != record.Topic || sub.filter.String() != record.Selector || sub.shared != record.Shared {
		return r.save(sub)
	}
	return nil
}

func (r *subscriptions) deleteOrphans(stores []Destination, records map[string][]byte) error {
	for _, name := range stores {
		if name.Kind != Private || !strings.HasPrefix(name.Name, subscriptionPrefix) || records[name.Name] != nil {
			continue
		}
		store, err := r.broker.backend.Declare(name)
		if err != nil {
			return err
		}
		if err := store.Delete(); err != nil {
			return err
		}
	}
	return nil
}
