//go:build integration && linux

package bridges

import (
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rig"
)

// halfOpen has the broker give messages to a connection that the gateway has lost, while the gateway connects again.
func (b broker) halfOpen(t *testing.T, scheme string) {
	g, far := b.prepare(t)
	_, address, _ := strings.Cut(b.urls[scheme], "@")
	var connections atomic.Int32
	first := make(chan [2]net.Conn, 1)
	relay := proxy.Listen(t, func(near net.Conn) {
		defer near.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		if connections.Add(1) == 1 {
			first <- [2]net.Conn{near, server}
		}
		t.Cleanup(func() { server.Close() })
		go func() { _, _ = io.Copy(server, near) }()
		_, _ = io.Copy(near, server)
	})
	start(g, bridged(strings.Replace(b.end(scheme, far), address, relay, 1), "/queue/out"))
	conn, out := b.connect(t), g.Subscribe("/queue/out")
	send(t, conn, far, "before", "")
	out.Expect("before")

	sides := <-first
	sides[0].Close()
	var bodies []string
	var early []*rig.Frame
	for ; connections.Load() < 5 && len(early) == 0; early = out.Unread() {
		bodies = append(bodies, strconv.Itoa(len(bodies)))
		send(t, conn, far, bodies[len(bodies)-1], "")
		out.Sync()
	}
	sides[1].Close()
	for i, m := range early {
		if m.Body != bodies[i] {
			t.Fatalf("message %s has overtaken %s, which the lost connection holds", m.Body, bodies[i])
		}
	}
	out.Expect(bodies[len(early):]...)
}
