// Package gateway builds a running jmsgate from a config. The jmsgate command
// uses it, and so can a Go test that wants a real broker of its own.
package gateway

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"jmsgate/gateway/admin"
	"jmsgate/gateway/amqp"
	"jmsgate/gateway/auth"
	"jmsgate/gateway/bridge"
	"jmsgate/gateway/config"
	"jmsgate/gateway/dialect"
	"jmsgate/gateway/fleet"
	"jmsgate/gateway/stomp"
	"jmsgate/semantics"
)

// Version is the release. A build may set it with -ldflags "-X jmsgate/gateway.Version=...".
var Version = "0.1.0"

// drainTimeout is how long a stop waits for a backend that may be out of reach.
const drainTimeout = 10 * time.Second

// frontEnd serves the clients of one protocol.
type frontEnd interface {
	Serve(net.Listener, *dialect.Dialect) error
	Shutdown()
}

// Gateway is a running server.
type Gateway struct {
	listeners   []listener
	backends    backends
	broker      *semantics.Broker
	links       *fleet.Links
	gate        *auth.Gate
	reloads     reloads
	stomp, amqp frontEnd
	admin       *admin.Server
	bridges     *bridge.Set
	log         *slog.Logger

	serving sync.WaitGroup
	failed  chan error
	close   func() error
}

// Start returns once clients can connect. If it fails, it leaves nothing open.
// A nil log is silent.
func Start(cfg *config.Config, log *slog.Logger) (*Gateway, error) {
	log = cmp.Or(log, silent)
	users, err := usersOf(cfg)
	if err != nil {
		return nil, err
	}
	// Ports come first: a mistake there should not leave a new data folder behind.
	listeners, err := listen(cfg)
	if err != nil {
		return nil, err
	}
	g := &Gateway{listeners: listeners, log: log, failed: make(chan error, len(listeners))}
	g.gate, g.reloads.running = auth.NewGate(log), cfg
	g.gate.SetUsers(users)
	if err := g.startBroker(cfg); err != nil {
		g.unlinkFleet()
		closeListeners(listeners)
		return nil, err
	}
	id := "jmsgate-" + rand.Text()
	g.stomp = stomp.NewServer(g.broker, stomp.Options{Version: Version, ID: id, Gate: g.gate, Log: log})
	g.amqp = amqp.NewServer(g.broker, amqp.Options{Version: Version, ContainerID: id, Gate: g.gate, Log: log})
	g.bridges = bridge.Start(g.broker, id, cfg.Bridges, log)
	g.startAdmin(cfg)
	g.close = sync.OnceValue(func() error { return g.stop(drainTimeout) })
	for _, l := range listeners {
		g.serving.Go(func() { g.serve(l) })
	}
	return g, nil
}

func (g *Gateway) startBroker(cfg *config.Config) error {
	set, err := newAdapterSet(cfg, g.log)
	if err != nil {
		return err
	}
	if err := set.checkNativeNames(); err != nil {
		return err
	}
	if err := g.linkFleet(cfg.Fleet); err != nil {
		return err
	}
	if g.backends, err = set.open(); err != nil {
		return err
	}
	warnOfForgottenStore(cfg, g.log)
	options := brokerOptions(cfg)
	options.Backends, options.Log = g.backends, g.log
	if g.links != nil {
		options.Fleet = g.links
	}
	if g.broker, err = semantics.Start(options); err != nil {
		return errors.Join(err, g.backends.close())
	}
	return nil
}

// brokerOptions lack only the open backends and the log.
func brokerOptions(cfg *config.Config) semantics.Options {
	return semantics.Options{
		DefaultBackend: cfg.DefaultBackend,
		Rules:          cfg.BrokerRules(),
		Declared:       cfg.Declared,
		DeclaredOnly:   !cfg.AutoCreate,
		Users:          cfg.BrokerUsers(),
		Aliases:        cfg.Aliases(),
		Limits:         cfg.Limits,
	}
}

func (g *Gateway) serve(l listener) {
	var err error
	switch spoken := cmp.Or(l.bound.Dialect, dialect.Default()); {
	case l.bound.IsHTTP():
		err = g.serveHTTP(l)
	case l.bound.IsAMQP():
		err = g.amqp.Serve(l.socket, spoken)
	default:
		err = g.stomp.Serve(l.socket, spoken)
	}
	if err != nil {
		g.failed <- fmt.Errorf("listener %s: %w", l.bound, err)
	}
}

// Listeners returns those of the config in order, each with the port it really has.
func (g *Gateway) Listeners() []config.Listener {
	bound := make([]config.Listener, len(g.listeners))
	for i, l := range g.listeners {
		bound[i] = l.bound
	}
	return bound
}

// Failed yields the error of a listener that has stopped accepting clients.
// The gateway must still be closed.
func (g *Gateway) Failed() <-chan error { return g.failed }

// Close confirms what clients have already sent, disconnects them, and makes all
// of it durable. It waits only a bounded time for a backend that is out of reach,
// and confirms nothing that was meant for it. It may be called more than once.
func (g *Gateway) Close() error { return g.close() }

// stop goes from the outside in, since each layer needs the next to finish its work.
func (g *Gateway) stop(patience time.Duration) error {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		g.reloads.end()
		g.serving.Go(g.bridges.Close)
		g.serving.Go(g.admin.Shutdown)
		g.serving.Go(g.stomp.Shutdown)
		g.serving.Go(g.amqp.Shutdown)
		g.serving.Wait()
		g.broker.Close()
		g.unlinkFleet()
	}()
	select {
	case <-drained:
	case <-time.After(patience):
		g.log.Warn("a backend is slow or out of reach; closing it, which fails the work that still waits", "after", patience)
	}
	err := g.backends.close()
	g.unlinkFleet() // again, since a member that does not read would hold up the draining
	<-drained
	return err
}
