package admin

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

// connectionID names the member too, since each numbers its own.
func connectionID(number uint64, member string) string {
	return strings.TrimSuffix(strconv.FormatUint(number, 10)+"@"+member, "@")
}

// connections has all for a monitor, and for anyone else their own.
func (c *call) connections() (list []api.Connection, err error) {
	parts, err := connectionsView.everywhere(c, question{})
	for _, part := range parts {
		for _, view := range part.answer {
			if view.User == c.who.User || c.access.IsMonitor() {
				list = append(list, api.Connection{
					ID: connectionID(view.ID, part.member), Protocol: view.Protocol, Address: view.Address, User: view.User,
					ClientID: view.ClientID, Since: view.Since, Consumers: int64(view.Consumers), Member: part.member,
				})
			}
		}
	}
	return list, err
}

func (c *call) listConnections() (any, error) {
	list, err := c.connections()
	slices.SortStableFunc(list, func(a, b api.Connection) int { return cmp.Compare(a.Since, b.Since) })
	return pageOf(c, list, func(row api.Connection) string { return row.User + " " + row.ClientID + " " + row.Address }), err
}

func (c *call) closeConnection() (any, error) {
	if err := c.needAdmin(); err != nil {
		return nil, err
	}
	text, member, _ := strings.Cut(c.query.ID, "@")
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil || !slices.ContainsFunc(c.members(), func(m api.Member) bool { return m.Name == member }) {
		return nil, refusal(http.StatusNotFound, "there is no connection %.100q", c.query.ID)
	}
	return nil, closing.at(c.ctx, c.Server, member, question{Connection: number}, func(done) error { return nil })
}

// describeConsumers tells who a consumer is only to a monitor, and to its own user.
func (c *call) describeConsumers(of []semantics.DestinationView) ([]api.Consumer, error) {
	connections, err := c.connections()
	if err != nil {
		return nil, err
	}
	// An owner knows the consumer of another member only by its address.
	byAddress := map[string]api.Connection{}
	for _, connection := range connections {
		byAddress[connection.Address] = connection
	}
	list := []api.Consumer{}
	for i := range of {
		parts, err := consumersView.everywhere(c, question{Ref: of[i].Ref})
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			for _, view := range part.answer {
				if !view.Browser {
					list = append(list, consumerOf(view, byAddress[view.Address]))
				}
			}
		}
	}
	return list, nil
}

func consumerOf(view semantics.ConsumerView, on api.Connection) api.Consumer {
	consumer := api.Consumer{
		Connection: on.ID, User: on.User, ClientID: on.ClientID, Address: on.Address, Subscription: view.Subscription,
		Selector: view.Selector, Exclusive: view.Exclusive, InFlight: int64(view.Unacknowledged), StandsBy: view.StandsBy,
	}
	if view.Credit >= 0 {
		consumer.Prefetch = consumer.InFlight + view.Credit
	}
	return consumer
}
