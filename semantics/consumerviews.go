package semantics

import (
	"cmp"
	"context"
	"slices"
)

// Consumers lists those that this gateway serves from a queue, a durable subscription or a
// temporary destination, or from the non-durable subscriptions that a topic reaches.
func (b *Broker) Consumers(ref Ref) (views []ConsumerView, err error) {
	queues, err := b.dispatchersOf(ref)
	for _, q := range queues {
		q.locked(func() {
			for _, c := range q.consumers {
				views = append(views, c.view())
			}
		})
	}
	slices.SortStableFunc(views, func(a, b ConsumerView) int { return cmp.Compare(a.Connection, b.Connection) })
	return views, err
}

func (b *Broker) dispatchersOf(ref Ref) (found []*queue, err error) {
	add := func(s *storedQueue) {
		if q := s.claimed(); q != nil {
			found = append(found, q)
		}
	}
	switch {
	case ref.Subscription != "":
		sub, err := b.subscriptions.findDurable(ref)
		if err != nil {
			return nil, err
		}
		add(sub.stored)
	case ref.Destination.Kind == Queue:
		if s := b.existingQueue(ref.Destination); s != nil {
			add(s)
			s.pins.unpinUnused()
		}
	default:
		for q := range b.eachBuffer {
			if q.name.Overlaps(ref.Destination) {
				found = append(found, q)
			}
		}
		for _, sub := range b.recentDurables(context.Background()) {
			if !sub.key.durable && sub.topic.Overlaps(ref.Destination) {
				add(sub.stored)
			}
		}
	}
	return found, nil
}

func (c *Consumer) view() ConsumerView {
	v := ConsumerView{
		Connection: c.session.ID(), ClientID: c.session.ClientID(), User: c.session.Identity().User, Address: c.session.Identity().Address,
		Subscription: c.queue.subscription, Selector: c.lane.filter.String(), Mode: c.mode, Exclusive: c.exclusive,
		Browser: c.lane.browse != nil, Priority: c.priority, Unacknowledged: c.unacked.count, StandsBy: c.whyStandsBy(),
	}
	if c.subscription != nil {
		v.Selector = c.subscription.filter.String()
	}
	switch {
	case c.credited:
		v.Credit = int64(min(c.granted-min(c.lastTag, c.granted), uint64(c.prefetch)))
	case c.mode == AutoAck:
		v.Credit = -1
	default:
		v.Credit = int64(max(c.prefetch-c.unacked.count, 0))
	}
	return v
}

func (c *Consumer) whyStandsBy() string {
	switch q := c.queue; {
	case q.isExcluded(c):
		return "another consumer is exclusive"
	case q.standsBy(c):
		return "deliveries are paused"
	case c.hasCredit():
		return ""
	case !c.started:
		return "it is starting"
	case c.unsent >= maxUnsent:
		return "its client is not reading from the connection"
	case c.lastTag >= c.granted:
		return "its client has granted no credit"
	default:
		return "it holds all that it may without acknowledging"
	}
}
