package rig

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/adapters/embedded"
	"jmsgate/gateway/config"
	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp"
	"jmsgate/semantics"
)

// InMemory is a gateway on embedded backends that touches neither the network
// nor the disk, so that it can run on the clock of a synctest bubble.
type InMemory struct {
	*Gateway
	// Broker is that of the latest start.
	Broker *semantics.Broker
	// Faults outlasts a restart, so that a recovery can fail too.
	Faults Faults
	// Backends are those of the latest start.
	Backends map[string]semantics.Backend
	disk     *vfs.MemFS
}

// Bubble runs a case in which time passes only while everything waits.
func Bubble(t *testing.T, config string, test func(*testing.T, *InMemory)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, StartInMemory(t, config)) })
}

// StartInMemory works inside a bubble and outside.
func StartInMemory(t TB, config string) *InMemory {
	t.Helper()
	m := &InMemory{Gateway: newGateway(t, config), disk: vfs.NewCrashableMem()}
	m.Backend = Embedded
	m.launchBy(m.assemble)
	m.Start()
	return m
}

// CutPower stops the gateway, and leaves for the next Start what its disk held
// at the moment of the call: all that was synced, and a share of the rest.
func (m *InMemory) CutPower(survivors vfs.CrashCloneCfg) {
	m.t.Helper()
	m.disk = m.disk.CrashClone(survivors)
	m.Stop()
}

type assembled struct {
	backends  map[string]semantics.Backend
	listeners []config.Listener
	broker    *semantics.Broker
	server    *stomp.Server
	serving   sync.WaitGroup
}

func (m *InMemory) assemble(yaml string) (instance, error) {
	cfg, err := parseConfig(yaml)
	if err != nil {
		return nil, err
	}
	quiet := slog.New(slog.DiscardHandler)
	a := &assembled{backends: map[string]semantics.Backend{}, listeners: cfg.Listeners}
	for _, b := range cfg.Backends {
		opened, err := embedded.Open(embedded.Options{Dir: b.Name, FS: m.disk, Log: quiet})
		if err != nil {
			return nil, errors.Join(err, a.closeBackends())
		}
		a.backends[b.Name] = faultyBackend{opened, b.Name, &m.Faults}
	}
	options := semantics.Options{
		Backends: a.backends, DefaultBackend: cfg.DefaultBackend,
		Rules: cfg.BrokerRules(), Declared: cfg.Declared, DeclaredOnly: !cfg.AutoCreate, Limits: cfg.Limits, Log: quiet,
	}
	if a.broker, err = semantics.Start(options); err != nil {
		return nil, errors.Join(err, a.closeBackends())
	}
	m.Backends = a.backends
	m.Broker, a.server = a.broker, stomp.NewServer(a.broker, stomp.Options{Log: quiet})
	return a, nil
}

func (a *assembled) closeBackends() (err error) {
	for _, backend := range a.backends {
		err = errors.Join(err, backend.Close())
	}
	return err
}

func (a *assembled) dial(listener Listener) (net.Conn, error) {
	near, far := newPipe()
	a.serving.Go(func() { a.server.ServeConn(far, cmp.Or(a.listeners[listener].Dialect, dialect.Default())) })
	return near, nil
}

func (a *assembled) stop() error {
	a.server.Shutdown()
	a.serving.Wait()
	a.broker.Close()
	return a.closeBackends()
}
