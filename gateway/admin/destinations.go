package admin

import (
	"cmp"
	"net/http"
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

var sortKeys = map[string]func(*api.Destination) int64{
	"name":      func(*api.Destination) int64 { return 0 },
	"depth":     func(d *api.Destination) int64 { return d.Depth },
	"age":       func(d *api.Destination) int64 { return d.OldestAge },
	"consumers": func(d *api.Destination) int64 { return d.Consumers },
	"delayed":   func(d *api.Destination) int64 { return d.Delayed },
}

func countsOf(row *semantics.DestinationView, now int64) api.Counts {
	counts := api.Counts{
		Depth: row.Depth, InFlight: row.InFlight, Delayed: row.Delayed, Consumers: int64(row.Consumers),
		Sent: row.Sent, Acknowledged: row.Acknowledged, Redelivered: row.Redelivered, DeadLettered: row.DeadLetters, Expired: row.Expired,
	}
	if row.Oldest != 0 {
		counts.OldestAge = max(0, now-row.Oldest)
	}
	return counts
}

// destinationsOf adds each durable subscription to its topic, so that one list shows all that piles up.
func destinationsOf(rows []semantics.DestinationView) []*api.Destination {
	list, room := make([]*api.Destination, 0, len(rows)), make([]api.Destination, len(rows))
	topics, now := map[semantics.Destination]*api.Destination{}, now()
	for i := range rows {
		row := &rows[i]
		d := topics[row.Destination]
		if d == nil {
			room[i] = api.Destination{Name: row.Destination.String(), Backend: row.Backend, HoldsDeadLetters: row.HoldsDeadLetters}
			if d, list = &room[i], append(list, &room[i]); row.Destination.Kind == semantics.Topic {
				topics[row.Destination] = d
			}
		}
		counts := countsOf(row, now)
		if row.Subscription != "" {
			counts.Sent = 0 // these are copies
		} else {
			d.Paused = row.Paused
		}
		d.Add(counts)
		d.Estimated, d.Alert = d.Estimated || row.Estimated, d.Alert || row.Alert
	}
	return list
}

func noDestination(d semantics.Destination) error {
	return refusal(http.StatusNotFound, "there is no destination %s", d)
}

func (c *call) listDestinations() (any, error) {
	key := sortKeys[cmp.Or(c.query.Sort, "name")]
	if key == nil {
		return nil, invalid("the parameter sort is %.40q, and must be name, depth, age, consumers or delayed", c.query.Sort)
	}
	pattern, err := c.pattern()
	if err != nil {
		return nil, err
	}
	rows, time, err := c.rowsToList(pattern)
	list := destinationsOf(rows)
	slices.SortFunc(list, func(a, b *api.Destination) int {
		if order := cmp.Compare(key(b), key(a)); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	page := pageOf(c, list, func(d *api.Destination) string { return d.Name })
	page.Time = time
	return page, err
}

// rowsToList takes one who asks for a page of all to be watching.
func (c *call) rowsToList(pattern semantics.Destination) (rows []semantics.DestinationView, time int64, err error) {
	if pattern.Name == "" && c.query.Limit > 0 {
		return c.glance()
	}
	if rows, err = c.destinations(pattern); err == nil && len(rows) == 0 && pattern.Name != "" && !pattern.IsPattern() {
		err = noDestination(pattern)
	}
	return rows, now(), err
}

func (c *call) getDestination() (any, error) {
	name, err := c.named()
	if err == nil && !c.access.IsMonitor() {
		err = c.access.Check(semantics.MayReceive, name)
	}
	if err != nil {
		return nil, err
	}
	rows, err := c.destinations(name)
	if err != nil {
		return nil, err
	}
	if rows = slices.DeleteFunc(rows, func(row semantics.DestinationView) bool { return row.Destination != name }); len(rows) == 0 {
		return nil, noDestination(name)
	}
	detail := api.Detail{Destination: *destinationsOf(rows)[0], Subscriptions: []api.Subscription{}, Time: now()}
	if rows[0].DeadLetter.Name != "" {
		detail.DeadLetter = rows[0].DeadLetter.String()
	}
	if detail.Consumers, err = c.describeConsumers(rows); err == nil && name.Kind == semantics.Topic {
		detail.Subscriptions, err = c.describeSubscriptions(name)
	}
	detail.Warnings = c.warnings
	return detail, err
}

func (c *call) setPaused(paused bool) error {
	ref, err := c.backlog(semantics.MayAdminister)
	if err == nil {
		_, err = pausing.ask(c, question{Ref: ref, Paused: paused})
	}
	return err
}

// delete is for a queue and for a subscription.
func (c *call) delete() (any, error) {
	ref, err := c.backlog(semantics.MayAdminister)
	if err == nil {
		_, err = deleting.ask(c, question{Ref: ref})
	}
	return nil, err
}
