package rig

import (
	"log/slog"
	"net"
	"testing"

	"jmsgate/gateway"
)

// Run runs a case on each backend, through real sockets and beside other cases.
// config is bridge.yaml in block style, without backends. Unless it has listeners, it gets one.
func Run(t *testing.T, config string, test func(*testing.T, *Gateway)) {
	RunOn(t, Backends(), config, test)
}

// RunOn is Run on each of some backends.
func RunOn(t *testing.T, backends []Backend, config string, test func(*testing.T, *Gateway)) {
	t.Parallel()
	for _, backend := range backends {
		t.Run(backend.String(), func(t *testing.T) { test(t, Start(t, config, backend)) })
	}
}

// Start runs one gateway in this process on all of some backends. The first is its default.
func Start(t testing.TB, config string, backends ...Backend) *Gateway {
	t.Helper()
	g := Prepare(t, config, backends...)
	g.Start()
	return g
}

// Prepare is Start for a case that has work to do first, and then starts the gateway itself.
func Prepare(t testing.TB, config string, backends ...Backend) *Gateway {
	g := newGateway(t, config)
	g.place(t, backends)
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	g.launchBy(func(yaml string) (instance, error) { return listen(yaml, log) })
	return g
}

// Twin starts a second gateway with the same config and backends, which must be shared ones.
func (g *Gateway) Twin() *Gateway {
	g.t.Helper()
	twin := g.copy()
	twin.launchBy(g.launch)
	twin.Start()
	return twin
}

func (g *Gateway) copy() *Gateway {
	twin := newGateway(g.t, g.config)
	twin.Backend, twin.word, twin.section = g.Backend, g.word, g.section
	return twin
}

type listening struct{ gateway *gateway.Gateway }

func listen(yaml string, log *slog.Logger) (instance, error) {
	cfg, err := parseConfig(yaml)
	if err != nil {
		return nil, err
	}
	started, err := gateway.Start(cfg, log)
	return listening{started}, err
}

func (l listening) dial(listener Listener) (net.Conn, error) {
	return net.Dial("tcp", l.gateway.Listeners()[listener].Address.String())
}

func (l listening) stop() error { return l.gateway.Close() }
