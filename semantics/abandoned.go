package semantics

import (
	"errors"
	"time"
)

// transientExpiry ends a fleet's non-durable subscription whose consumers were lost with a gateway.
const transientExpiry = 30 * time.Second

// expiryOf is how long a subscription may have no consumer; 0 is for ever.
func (r *subscriptions) expiryOf(sub *subscription) time.Duration {
	if sub.stored == nil || sub.declared || sub.key.bound {
		return 0
	}
	if !sub.key.durable {
		return transientExpiry
	}
	return r.broker.settings.policyFor(sub.topic).SubscriptionExpiry
}

// noteUsed must be stored before a consumer comes, or a crash could bring the deletion forward.
func (r *subscriptions) noteUsed(sub *subscription) error {
	since := sub.idleSince
	if since == 0 {
		return nil
	}
	sub.idleSince = 0
	err := sub.save()
	if err != nil {
		sub.idleSince = since
	}
	return err
}

// noteIdle starts the time after which a subscription is deleted, unless it runs already.
func (r *subscriptions) noteIdle(sub *subscription) {
	expiry := r.expiryOf(sub)
	if expiry == 0 {
		return
	}
	if sub.idleSince == 0 {
		sub.idleSince = nowMillis()
		_ = sub.save() // without it, the time starts anew at the next start
	}
	r.lookAgainAt(sub, sub.idleSince+expiry.Milliseconds())
}

// resumeIdle is noteIdle where another member of a fleet may have consumers.
func (r *subscriptions) resumeIdle(sub *subscription) {
	if r.broker.fleet == nil {
		r.noteIdle(sub)
	} else if expiry := r.expiryOf(sub); expiry > 0 {
		r.lookAgainAt(sub, nowMillis()+min(expiry, reviewPause).Milliseconds())
	}
}

func (r *subscriptions) lookAgainAt(sub *subscription, at int64) {
	if sub.expiry != nil {
		sub.expiry.Stop()
	}
	sub.expiry = time.AfterFunc(until(at), func() { r.broker.errands.run(func() { r.deleteIfAbandoned(sub) }) })
}

func (r *subscriptions) deleteIfAbandoned(sub *subscription) {
	stake, err := r.broker.fleet.reserve(sub.stored.target)
	defer stake.release()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broker.fleet != nil && r.named[sub.key] == sub {
		if err != nil || sub.consumers > 0 || r.discover(sub.key, sub.home) != nil {
			r.resumeIdle(sub)
			return
		}
		if sub.idleSince == 0 && r.named[sub.key] == sub {
			r.noteIdle(sub)
		}
	}
	if r.named[sub.key] != sub || sub.consumers > 0 || sub.idleSince == 0 {
		return
	}
	expiry := r.expiryOf(sub)
	if expiry == 0 { // since a reload
		return
	}
	due := func() bool { return sub.idleSince+expiry.Milliseconds() <= nowMillis() }
	if due() && sub.stored.backend.traits.Shared {
		err = sub.readIdleSince() // another gateway may have had a consumer since
	}
	if err == nil && !due() {
		r.noteIdle(sub)
		return
	}
	if err == nil {
		err = r.deleteDurable(sub)
	}
	switch log := r.broker.log.With("subscription", sub.key.name, "client", sub.key.clientID); {
	case err == nil && !sub.key.durable:
		return
	case err == nil:
		log.Warn("deleted a durable subscription and its backlog, as it had no consumer for subscription_expiry", "after", expiry)
		return
	case !errors.Is(err, ErrInUse):
		log.Error("cannot delete an expired subscription; trying again", "cause", err)
	}
	if again := r.named[sub.key]; again != nil {
		r.lookAgainAt(again, nowMillis()+sweepRetry)
	}
}

func (sub *subscription) readIdleSince() error {
	key := sub.key.storeName().Name
	records, err := sub.stored.backend.State(key)
	if err != nil || records[key] == nil {
		return err
	}
	var record subscriptionRecord
	if err := decodeRecord(records[key], &record, &record.Version, subscriptionVersion); err != nil {
		return err
	}
	if record.IdleSince == 0 {
		return ErrInUse
	}
	sub.idleSince = record.IdleSince
	return nil
}
