package admin

import (
	"cmp"
	"slices"

	"jmsgate/semantics"
)

// destinations has the rows that the user may see, durable subscriptions among them, as the whole fleet has them.
func (c *call) destinations(pattern semantics.Destination) ([]semantics.DestinationView, error) {
	rows, err := c.allDestinations(pattern)
	return c.visible(rows), err
}

func (c *call) allDestinations(pattern semantics.Destination) ([]semantics.DestinationView, error) {
	parts, err := destinationsView.everywhere(c, question{Ref: semantics.Ref{Destination: pattern}})
	return merged(parts, func(row *semantics.DestinationView) *semantics.DestinationView { return row }), err
}

// queues misses none that the user may receive from, and has them in order.
func (c *call) queues(pattern semantics.Destination) ([]semantics.DestinationView, error) {
	if err := c.broker.Relist(); err != nil {
		return nil, err
	}
	rows, err := c.allDestinations(pattern)
	rows = slices.DeleteFunc(rows, func(row semantics.DestinationView) bool {
		return row.Destination.Kind != semantics.Queue || !c.mayRead(&row)
	})
	slices.SortFunc(rows, func(a, b semantics.DestinationView) int { return cmp.Compare(a.Destination.Name, b.Destination.Name) })
	return rows, err
}

// subscriptions has those that the user may see.
func (c *call) subscriptions(pattern semantics.Destination) ([]semantics.SubscriptionView, error) {
	parts, err := subscriptionsView.everywhere(c, question{Ref: semantics.Ref{Destination: pattern}})
	rows := merged(parts, func(row *semantics.SubscriptionView) *semantics.DestinationView {
		if row.Durable {
			return &row.DestinationView
		}
		return nil
	})
	return slices.DeleteFunc(rows, func(row semantics.SubscriptionView) bool { return !c.sees(&row.DestinationView) }), err
}

func (c *call) visible(rows []semantics.DestinationView) []semantics.DestinationView {
	if c.access.IsMonitor() {
		return rows
	}
	return slices.DeleteFunc(rows, func(row semantics.DestinationView) bool { return !c.sees(&row) })
}

func (c *call) sees(row *semantics.DestinationView) bool {
	return c.access.IsMonitor() || c.mayRead(row)
}

func (c *call) mayRead(row *semantics.DestinationView) bool {
	return c.access.May(semantics.MayReceive, row.Destination) &&
		(row.Subscription == "" || c.access.CheckSubscription(semantics.MayReceive, row.Owner, row.Destination) == nil)
}

// merged joins the members' rows. shared gives the part of a row that others have too, or nil if it is one member's alone.
func merged[T any](parts []part[[]T], shared func(*T) *semantics.DestinationView) []T {
	if len(parts) == 1 {
		return parts[0].answer
	}
	rows := make([]T, 0, len(parts[0].answer))
	places := make(map[semantics.Ref]int, cap(rows))
	for _, part := range parts {
		for i := range part.answer {
			if view := shared(&part.answer[i]); view != nil {
				if at, known := places[view.Ref]; known {
					combine(shared(&rows[at]), view)
					continue
				}
				places[view.Ref] = len(rows)
			}
			rows = append(rows, part.answer[i])
		}
	}
	return rows
}

// combine takes a queue's state from its owner, and adds up what each member counts for itself.
func combine(sum, row *semantics.DestinationView) {
	other := *row
	if row.Claimed && !sum.Claimed || !sum.Claimed && sum.Estimated && !row.Estimated {
		*sum, other = *row, *sum
	}
	sum.Delayed += other.Delayed
	sum.Consumers += other.Consumers
	sum.Sent += other.Sent
	sum.Redelivered += other.Redelivered
	sum.Acknowledged += other.Acknowledged
	sum.DeadLetters += other.DeadLetters
	sum.Expired += other.Expired
}

// addsNothing marks a row that any member has from the backend, and so need not be sent.
func addsNothing(row semantics.DestinationView) bool {
	return !row.Claimed && row.Delayed == 0 && row.Consumers == 0 && row.Counters == semantics.Counters{}
}
