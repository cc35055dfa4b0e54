package admin

import (
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bridge"
)

func (c *call) whoAmI() (any, error) {
	return api.Identity{User: c.who.User, Admin: c.access.IsAdmin(), Monitor: c.access.IsMonitor(), Version: c.Version, Member: c.self()}, nil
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
		if !backend.Up && c.access.IsMonitor() {
			backend.Error = view.Failure.Error()
		}
		summary.Backends = append(summary.Backends, backend)
	}
	connections, err := c.connections()
	summary.Connections, summary.Warnings = len(connections), c.warnings
	return summary, err
}

func (c *call) listBridges() (any, error) {
	if err := c.needMonitor(); err != nil {
		return nil, err
	}
	list, err := c.bridges()
	return pageOf(c, list, func(b api.Bridge) string { return b.Name }), err
}

// bridges has each as the member that runs it sees it.
func (c *call) bridges() (list []api.Bridge, err error) {
	parts, err := bridgesView.everywhere(c, question{})
	for _, part := range parts {
		for _, status := range part.answer {
			switch at := slices.IndexFunc(list, func(b api.Bridge) bool { return b.Name == status.Name }); {
			case at < 0:
				list = append(list, bridgeOf(status, part.member))
			case status.State != bridge.Standby:
				list[at] = bridgeOf(status, part.member)
			}
		}
	}
	return list, err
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
	if err := c.needMonitor(); err != nil {
		return nil, err
	}
	var list []api.Member
	if c.Fleet != nil {
		list = c.members()
	}
	return pageOf(c, list, func(m api.Member) string { return m.Name }), nil
}
