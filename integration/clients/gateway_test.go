//go:build integration

package clients

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rig"
	"jmsgate/internal/selfsigned"
)

// gateway serves one client, whose cases take turns on it.
type gateway struct {
	*rig.Gateway
	current *currentTest
	// urls has a listener for each scheme. They stay the same across restarts.
	urls map[string]string
	// link leads to the listener of the client's usual scheme, and can be cut.
	link     *proxy.Proxy
	usual    string
	certFile string
	config   string
	// login has the headers by which the rig's own clients connect.
	login []string
}

// currentTest lets the rig's failures go to the case whose turn it is.
type currentTest struct{ testing.TB }

// startGateway has a listener of each kind. Those for WebSocket admit pages from origins.
func startGateway(t *testing.T, usualScheme string, origins ...string) *gateway {
	t.Helper()
	certFile, keyFile, err := selfsigned.Write(t.TempDir())
	must(t, err)
	g := &gateway{current: &currentTest{t}, urls: map[string]string{}, usual: usualScheme, certFile: certFile}
	tls := fmt.Sprintf("tls: {cert: %q, key: %q}, ", certFile, keyFile)
	pages := fmt.Sprintf("origins: [%s], ", strings.Join(origins, ", "))
	g.config = "listeners:\n"
	for _, listener := range []struct{ scheme, settings string }{
		{"stomp", ""}, // the rig's own clients use the first
		{"stomp+tls", tls},
		{"ws", pages},
		{"wss", tls + pages},
		{"amqp", ""},
		{"amqps", tls},
	} {
		g.urls[listener.scheme] = listener.scheme + "://" + freeAddress()
		g.config += fmt.Sprintf("  - {%surl: %q}\n", listener.settings, g.urls[listener.scheme])
	}
	g.Gateway = rig.Start(g.current, g.config, chosenBackend(t))
	g.Patience = patience
	g.link = proxy.New(t, g.urls[usualScheme])
	return g
}

// requireLogin restarts the gateway with one user, in place of anyone.
func (g *gateway) requireLogin(name, password string) {
	g.login = []string{"login:" + name, "passcode:" + password}
	g.Configure(g.config + fmt.Sprintf("users: [{name: %s, password: %s}]\n", name, password))
	g.Restart()
}

func chosenBackend(t *testing.T) rig.Backend {
	backends := rig.Backends()
	chosen := slices.IndexFunc(backends, func(b rig.Backend) bool { return b.Name == *backendName })
	if chosen < 0 {
		t.Fatalf("there is no backend %q", *backendName)
	}
	return backends[chosen]
}

var (
	firstPort  = 20000 + rand.Int32N(10000)
	portsTried atomic.Int32
)

// freeAddress stays below the ports that the kernel hands out, one of which could be taken during a restart.
func freeAddress() string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+portsTried.Add(1))
		if listener, err := net.Listen("tcp", address); err == nil {
			_ = listener.Close()
			return address
		}
	}
}
