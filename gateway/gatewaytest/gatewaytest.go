// Package gatewaytest runs a real gateway inside a Go test, on free loopback
// ports and in a temporary folder, until the test ends.
//
// The module's name is not an address, so point to a clone of it:
//
//	go mod edit -require jmsgate@v0.0.0 -replace jmsgate=../jmsgate
//	go mod tidy
package gatewaytest

import (
	"log/slog"
	"net/url"
	"path/filepath"
	"testing"

	"jmsgate/gateway"
	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/config"
)

// Gateway is a gateway that takes clients.
type Gateway struct {
	// The listeners. For a client that takes host:port, use Host.
	STOMP, WebSocket, AMQP, HTTP *url.URL
	// Admin looks at queues and empties them, as the operators' commands do. If
	// the config has users, set its User and Password.
	Admin *api.Client
}

// Start runs a gateway with the defaults. Its warnings go to the test's log.
func Start(t testing.TB) *Gateway {
	t.Helper()
	return StartWith(t, "")
}

// StartWith takes the content of a bridge.yaml. It replaces the listeners, and
// the folder of each embedded backend.
func StartWith(t testing.TB, yaml string) *Gateway {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("gatewaytest: %v", err)
		}
	}
	cfg, err := config.Parse(config.DefaultFile, []byte(yaml))
	must(err)
	for i, backend := range cfg.Backends {
		if backend.Type == config.Embedded {
			cfg.Backends[i].Dir = filepath.Join(t.TempDir(), "data")
		}
	}
	must(cfg.SetListeners("stomp://127.0.0.1:0", "ws://127.0.0.1:0", "amqp://127.0.0.1:0", "http://127.0.0.1:0"))

	running, err := gateway.Start(cfg, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	must(err)
	t.Cleanup(func() { must(running.Close()) })

	at := map[string]*url.URL{}
	for _, l := range running.Listeners() {
		at[l.Scheme] = &url.URL{Scheme: l.Scheme, Host: l.Address.String()}
	}
	return &Gateway{
		STOMP: at[config.STOMP], WebSocket: at[config.WebSocket], AMQP: at[config.AMQP], HTTP: at[config.HTTP],
		Admin: &api.Client{URL: at[config.HTTP].String()},
	}
}
