package admin

import (
	"cmp"
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

func (c *call) listSubscriptions() (any, error) {
	pattern, err := c.pattern()
	if err != nil {
		return nil, err
	}
	list, err := c.describeSubscriptions(pattern)
	return pageOf(c, list, func(s api.Subscription) string { return s.Name + " " + s.ClientID + " " + s.Topic }), err
}

// describeSubscriptions has those with a name or a queue, the deepest first. The rest are mere consumers.
func (c *call) describeSubscriptions(pattern semantics.Destination) ([]api.Subscription, error) {
	rows, err := c.subscriptions(pattern)
	list, now := []api.Subscription{}, now()
	for _, row := range rows {
		definition := api.Definition{
			Name: row.Subscription, ClientID: row.ClientID, Topic: row.Destination.String(), Selector: row.Selector,
			Durable: row.Durable, Shared: row.Shared, NoLocal: row.NoLocal, Owner: row.Owner,
		}
		if row.BoundTo.Name != "" {
			definition.Topic, definition.Queue = row.BoundTo.String(), row.Destination.String()
		}
		if definition.Name != "" || definition.Queue != "" {
			list = append(list, api.Subscription{Definition: definition, Counts: countsOf(&row.DestinationView, now), Paused: row.Paused, Alert: row.Alert})
		}
	}
	slices.SortFunc(list, func(a, b api.Subscription) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ClientID, b.ClientID), cmp.Compare(a.Queue, b.Queue))
	})
	return list, err
}
