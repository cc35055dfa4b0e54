package rabbitmq

import (
	"errors"
	"fmt"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"
)

// errNoReturns is fatal to a consumer: the gateway leases ahead, and gives back what its clients did not take.
var errNoReturns = errors.New("it has a delivery limit of 0, so RabbitMQ would drop the messages that the gateway leases and gives back; " +
	"raise the limit, or set it to -1")

// defaultDeliveryLimit is that of a quorum queue with neither an argument nor a policy.
const defaultDeliveryLimit = 20

// dropsOnReturn reports whether a delivery from the store's queue has used up its limit, unless a policy says otherwise.
func (s *store) dropsOnReturn(d *amqp.Delivery) bool {
	known := s.vetted.Load()
	if known == nil {
		return false
	}
	limit, declared := known.arguments["x-delivery-limit"].(int64)
	if !declared || known.hidden {
		limit = defaultDeliveryLimit
	}
	return limit >= 0 && returnsOf(d) >= limit
}

// holdsLastChance reports whether giving the leases back before their renewal would drop a message. It needs s.mu.
func (s *source) holdsLastChance(a *attachment) bool {
	holds := slices.ContainsFunc(s.ledger.entries, func(e *entry) bool { return e.lastChance && e.renewing && !e.gone })
	if holds && !a.keeper.warnedOfHold {
		a.keeper.warnedOfHold = true
		s.backend.options.Log.Warn("keeping messages at their delivery limit until they can be renewed; the queue takes no consumer meanwhile", "queue", s.store.native)
	}
	return holds
}

// probeDeliveryLimit returns an empty piece to the state queue, and sees whether it
// comes again. AMQP has no other way to learn of a policy.
func (r *round) probeDeliveryLimit() error {
	ch := r.outlet.ch
	if r.outlet.send([]parcel{r.parcelOf(piece{writer: r.writer})}) != nil {
		return nil // a fault that lasts shows at the next write
	}
	d, found, err := ch.Get(r.queue, false)
	if err != nil || !found {
		return nil
	}
	if p, err := decodePiece(d.Body); err != nil || p.parts > 0 || len(p.records) > 0 { // another writer came first
		return r.take(&d)
	}
	if ch.Reject(d.DeliveryTag, true) != nil {
		return nil
	}
	for { // without a limit it returns to the end, behind what other gateways have just written
		if d, found, err = ch.Get(r.queue, false); err == nil && !found {
			return fmt.Errorf("queue %q: %w", r.queue, errNoReturns)
		}
		if err != nil || r.take(&d) != nil || d.Redelivered {
			return nil
		}
	}
}
