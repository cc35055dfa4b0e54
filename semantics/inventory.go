package semantics

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
)

// within takes the zero pattern for all.
func within(pattern Destination) func(Destination) bool {
	return func(name Destination) bool { return pattern == Destination{} || pattern.Covers(name) }
}

// Destinations lists, in order, the destinations and durable subscriptions that a pattern
// covers; the zero pattern covers all. It asks the backends as much as a short wait and a
// bounded cost allow, and makes up the rest from counters. A plain name is always measured.
func (b *Broker) Destinations(ctx context.Context, pattern Destination) []DestinationView {
	since, wanted := nowMillis(), within(pattern)
	holders := b.look(ctx, wanted, pattern != Destination{} && !pattern.IsPattern())
	list := inventory{broker: b, wanted: wanted, rows: make([]DestinationView, 0, len(holders)), index: make(map[Destination]int, len(holders))}
	for _, h := range holders {
		if h.sub == nil || h.sub.key.durable {
			list.add(b.viewOf(h, since))
		} else if q := h.stored.claimed(); q != nil {
			q.addTo(list.row(h.name))
		}
	}
	list.addUnstored()
	for _, h := range holders {
		if h.name.Kind == Topic {
			list.row(h.name)
		}
	}
	for _, on := range b.backends {
		for to, count := range on.scheduler.census.counts() {
			list.row(to).Delayed += count
		}
	}
	return list.sorted()
}

// sorted moves each row once, since they are large.
func (list *inventory) sorted() []DestinationView {
	order := make([]*DestinationView, len(list.rows))
	for i := range order {
		order[i] = &list.rows[i]
	}
	slices.SortFunc(order, func(a, b *DestinationView) int { return compareRefs(&a.Ref, &b.Ref) })
	rows := make([]DestinationView, len(order))
	for i, row := range order {
		rows[i] = *row
	}
	return rows
}

func compareRefs(r, other *Ref) int {
	if order := cmp.Or(cmp.Compare(r.Destination.Kind, other.Destination.Kind), strings.Compare(r.Destination.Name, other.Destination.Name)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(r.Subscription, other.Subscription), strings.Compare(r.ClientID, other.ClientID))
}

// inventory gathers the rows of Destinations.
type inventory struct {
	broker *Broker
	wanted func(Destination) bool
	rows   []DestinationView
	index  map[Destination]int
	unused DestinationView
}

func (list *inventory) add(v DestinationView) {
	if v.Subscription == "" {
		list.index[v.Destination] = len(list.rows)
	}
	list.rows = append(list.rows, v)
}

// row is valid until the next is added.
func (list *inventory) row(name Destination) *DestinationView {
	if !list.wanted(name) {
		return &list.unused
	}
	if _, listed := list.index[name]; !listed {
		list.add(list.broker.blankView(name))
	}
	return &list.rows[list.index[name]]
}

// addUnstored adds the topics, and the temporary destinations.
func (list *inventory) addUnstored() {
	b := list.broker
	for name := range b.temporaries.byName.Range {
		list.row(name.(Destination))
	}
	for q := range b.eachBuffer {
		row := list.row(q.name)
		if q.addTo(row); q.name.Kind == TempQueue {
			row.Counters = q.counts.read()
		}
	}
	for name, counters := range b.topicCounts.read() {
		// A pattern is listed only while it has subscribers.
		if _, listed := list.index[name]; listed || !name.IsPattern() {
			list.row(name).Counters = counters
		}
	}
}

func (b *Broker) eachBuffer(yield func(*queue) bool) {
	b.buffers.Range(func(q, _ any) bool { return yield(q.(*queue)) })
}

func (b *Broker) blankView(name Destination) DestinationView {
	rules := b.settings.Load().rules
	return DestinationView{
		Ref: Ref{Destination: name}, Backend: b.backendOf(name).name, DeadLetter: rules.PolicyFor(name).DeadLetterOf(name),
		HoldsDeadLetters: name.Kind == Queue && strings.HasPrefix(name.Name, deadLetterPrefix) ||
			slices.ContainsFunc(rules, func(r Rule) bool { return r.Policy.DeadLetter == name }),
	}
}

func (b *Broker) viewOf(h *holder, since int64) DestinationView {
	v, s, storeName := b.blankView(h.name), h.stored, h.name
	v.Backend = h.backend.name
	if sub := h.sub; sub != nil && sub.key.bound {
		v.BoundTo = sub.topic
	} else if sub != nil {
		v.ClientID, v.Subscription, v.Owner, storeName = sub.key.clientID, sub.key.name, sub.owner, s.target.name
	}
	if known := h.backend.watch.pauses.Load(); known != nil && len(known.keys) > 0 {
		v.Paused = known.keys[pausedKey(storeName)]
	}
	if v.Estimated = s == nil; v.Estimated {
		return v
	}
	s.readGauge(&v, since)
	if q := s.claimed(); q != nil {
		q.addTo(&v)
	}
	if v.Claimed = v.Claimed || !h.backend.traits.Shared; v.Claimed {
		v.Paused = s.paused.Load()
	}
	v.InFlight = min(v.InFlight, v.Depth) // they were read at different times
	return v
}

// addTo adds what the queue has in memory to a view.
func (q *queue) addTo(v *DestinationView) {
	q.mu.Lock()
	defer q.mu.Unlock()
	inFlight := int64(q.inTransactions)
	for _, c := range q.consumers {
		if c.lane.browse == nil {
			v.Consumers++
			inFlight += int64(c.unacked.count)
		}
	}
	if v.Claimed, v.InFlight = true, v.InFlight+inFlight; q.buffer == nil || q.ended != nil {
		return
	}
	v.Depth += inFlight + int64(q.buffer.count+q.resting.count)
	if window := q.lanes[0].window; len(window) > 0 && window[0].value.state == ready {
		v.Oldest, v.OldestEstimated = min(cmp.Or(v.Oldest, math.MaxInt64), window[0].value.message.waitsSince()), true
	}
}

// Subscriptions lists, in order, those that may get messages of the topics that a pattern matches.
func (b *Broker) Subscriptions(ctx context.Context, pattern Destination) (views []SubscriptionView) {
	since := nowMillis()
	wanted := func(name Destination) bool {
		return (name.Kind == Topic || name.Kind == TempTopic) && (pattern == Destination{} || pattern.Overlaps(name))
	}
	for _, h := range b.look(ctx, wanted, false) {
		views = append(views, h.sub.describe(b.viewOf(h, since)))
		views[len(views)-1].Declared = h.sub.declared
	}
	for q := range b.eachBuffer {
		if sub := q.servedSubscription(); sub != nil && wanted(q.name) {
			v := b.blankView(q.name)
			v.ClientID, v.Subscription, v.Owner = sub.key.clientID, sub.key.name, sub.owner
			q.addTo(&v)
			views = append(views, sub.describe(v))
		}
	}
	slices.SortFunc(views, func(a, b SubscriptionView) int { return compareRefs(&a.Ref, &b.Ref) })
	return views
}

func (sub *subscription) describe(v DestinationView) SubscriptionView {
	return SubscriptionView{DestinationView: v, Selector: sub.filter.String(), Durable: sub.key.durable, Shared: sub.shared, NoLocal: sub.skipped != nil}
}

func (q *queue) servedSubscription() *subscription {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.consumers) == 0 {
		return nil
	}
	return q.consumers[0].subscription
}
