package admin

import (
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bridge"
)

func (c *call) whoAmI() (any, error) {
	return api.Identity{User: c.who.User, Admin: c.access.IsAdmin(), Version: c.Version, Member: c.self()}, nil
}

func (c *call) summary() (any, error) {
	rows, time, err := c.glance()
	if err != nil {
		return nil, err
	}
	summary := api.Summary{Time: time}
	for _, d := range destinationsOf(rows) {
		summary.Add(d.Counts)
		if summary.Destinations++; d.Alert {
			summary.Alerts++
		}
	}
	for _, view := range c.broker.Backends(c.ctx) {
		backend := api.Backend{Name: view.Name, Up: view.Failure == nil}
		if !backend.Up && c.access.IsAdmin() {
			backend.Error = view.Failure.Error()
		}
		summary.Backends = append(summary.Backends, backend)
	}
	connections, err := c.connections()
	summary.Connections, summary.Warnings = len(connections), c.warnings
	return summary, err
}

func (c *call) listBridges() (any, error) {
	parts, err := bridgesView.everywhere(c, question{})
	var list []api.Bridge
	for _, part := range parts {
		for _, status := range part.answer {
			switch at := slices.IndexFunc(list, func(b api.Bridge) bool { return b.Name == status.Name }); {
			case !c.access.IsAdmin():
			case at < 0:
				list = append(list, bridgeOf(status, part.member))
			case status.State != bridge.Standby:
				list[at] = bridgeOf(status, part.member)
			}
		}
	}
	return pageOf(c, list, func(b api.Bridge) string { return b.Name }), err
}

func bridgeOf(s bridge.Status, member string) api.Bridge {
	b := api.Bridge{
		Name: s.Name, From: s.From, To: s.To, State: string(s.State), Since: s.Since.UnixMilli(),
		Moved: s.Moved, DeadLettered: s.DeadLettered, Error: s.LastError, Member: member,
	}
	if s.LastError != "" {
		b.ErrorTime = s.LastErrorAt.UnixMilli()
	}
	return b
}

func (c *call) listMembers() (any, error) {
	var list []api.Member
	if c.Fleet != nil && c.access.IsAdmin() {
		list = c.members()
	}
	return pageOf(c, list, func(m api.Member) string { return m.Name }), nil
}
