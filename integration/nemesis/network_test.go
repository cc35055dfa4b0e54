//go:build integration

package nemesis

import (
	"net"
	"slices"
	"testing"

	"jmsgate/integration/internal/proxy"
)

// door is a proxy in front of a broker or a gateway, with a link for each gateway that dials it.
type door struct {
	address string
	links   []proxy.Link
}

func newDoor(t *testing.T, gateways []*gateway, server func() string) *door {
	d := &door{links: make([]proxy.Link, len(gateways))}
	for i := range d.links {
		t.Cleanup(d.links[i].Cut)
	}
	d.address = proxy.Listen(t, func(near net.Conn) {
		socket, err := farEnd(near)
		if err != nil {
			t.Errorf("asking the kernel who dialled: %v", err)
		}
		if from := slices.IndexFunc(gateways, func(g *gateway) bool { return g.holds(socket) }); from >= 0 {
			d.links[from].Join(near, server())
			return
		}
		_ = near.Close() // the dialler has gone
	})
	return d
}

// network has a door for each broker and each gateway.
type network struct{ brokers, gateways []*door }

func (n network) toBrokers(gateway int) (links []*proxy.Link) {
	for _, d := range n.brokers {
		links = append(links, &d.links[gateway])
	}
	return links
}

func (n network) between(a, b int) []*proxy.Link {
	return []*proxy.Link{&n.gateways[a].links[b], &n.gateways[b].links[a]}
}

func (n network) around(gateway int) []*proxy.Link {
	links := n.toBrokers(gateway)
	for other := range n.gateways {
		links = append(links, n.between(gateway, other)...)
	}
	return links
}
