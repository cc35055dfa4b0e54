//go:build integration

package nemesis

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
		// The kernel's list of sockets may skip one while others come and go.
		for range 3 {
			socket := farEnd(near)
			if from := slices.IndexFunc(gateways, func(g *gateway) bool { return g.holds(socket) }); from >= 0 {
				d.links[from].Join(near, server())
				return
			}
		}
		_ = near.Close()
	})
	return d
}

// farEnd names the socket that dialled a loopback connection. All gateways dial the same advertised
// addresses from the same host, so nothing else tells them apart.
func farEnd(conn net.Conn) string {
	const local, remote, inode = 1, 2, 9 // columns; see proc_net(5)
	port := func(address net.Addr) string { return fmt.Sprintf(":%04X", address.(*net.TCPAddr).Port) }
	from, to := port(conn.RemoteAddr()), port(conn.LocalAddr())
	table, _ := os.ReadFile("/proc/net/tcp") // without it no gateway starts
	for line := range strings.Lines(string(table)) {
		if columns := strings.Fields(line); strings.HasSuffix(columns[local], from) && strings.HasSuffix(columns[remote], to) {
			return "socket:[" + columns[inode] + "]"
		}
	}
	return ""
}

func (g *gateway) holds(socket string) bool {
	p := g.process.Load()
	if p == nil {
		return false
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid)) // the pattern is sound
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, err := os.Readlink(descriptor)
		return err == nil && target == socket
	})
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
