// Package gateway builds a running jmsgate from a config. The jmsgate command
// uses it, and so can a Go test that wants a real broker of its own.
package gateway

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp"
	"jmsgate/semantics"
)

// Version is the release. A build may set it with -ldflags "-X jmsgate/gateway.Version=...".
var Version = "0.1.0"

// Gateway is a running server.
type Gateway struct {
	listeners []listener
	backend   semantics.Backend
	broker    *semantics.Broker
	stomp     *stomp.Server

	serving sync.WaitGroup
	failed  chan error
	close   func() error
}

// Start returns once clients can connect. If it fails, it leaves nothing open.
// A nil log is silent.
func Start(cfg *config.Config, log *slog.Logger) (*Gateway, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	// Ports come first: a mistake there should not leave a new data folder behind.
	listeners, err := listen(cfg.Listeners)
	if err != nil {
		return nil, err
	}
	backend, broker, err := startBroker(cfg, log)
	if err != nil {
		closeListeners(listeners)
		return nil, err
	}
	g := &Gateway{
		listeners: listeners,
		backend:   backend,
		broker:    broker,
		stomp:     stomp.NewServer(broker, stomp.Options{Version: Version, Log: log}),
		failed:    make(chan error, len(listeners)),
	}
	g.close = sync.OnceValue(g.stop)
	for _, l := range listeners {
		g.serving.Go(func() { g.serve(l) })
	}
	return g, nil
}

func startBroker(cfg *config.Config, log *slog.Logger) (semantics.Backend, *semantics.Broker, error) {
	backend, err := openBackend(cfg, log)
	if err != nil {
		return nil, nil, err
	}
	options := semantics.Options{
		Backend:      backend,
		Declared:     cfg.Declared,
		DeclaredOnly: !cfg.AutoCreate,
		Limits:       cfg.Limits,
		Log:          log,
	}
	for _, rule := range cfg.Rules {
		options.Rules = append(options.Rules, rule.Rule)
	}
	broker, err := semantics.Start(options)
	if err != nil {
		return nil, nil, errors.Join(err, backend.Close())
	}
	return backend, broker, nil
}

func (g *Gateway) serve(l listener) {
	if err := g.stomp.Serve(l.socket); err != nil {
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
// of it durable. It may be called more than once.
func (g *Gateway) Close() error { return g.close() }

// stop goes from the outside in, since each layer needs the next to finish its work.
func (g *Gateway) stop() error {
	g.stomp.Shutdown()
	g.serving.Wait()
	g.broker.Close()
	if err := g.backend.Close(); err != nil {
		return fmt.Errorf("closing the backend: %w", err)
	}
	return nil
}
