package gateway

import (
	"crypto/tls"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

// reloads keeps each Reload apart from the others, and from Close.
type reloads struct {
	mu sync.Mutex
	// running is the config in force, or nil once the gateway is closing.
	running *config.Config
}

func (r *reloads) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = nil
}

// Reload puts in force the users, rights, certificates, policies, declarations and bridges of
// cfg. Only clients that have lost a right which they were using are closed. If cfg has a change
// that needs a restart, the error names it, and the old config stays in force.
func (g *Gateway) Reload(cfg *config.Config) error {
	g.reloads.mu.Lock()
	defer g.reloads.mu.Unlock()
	if g.reloads.running == nil {
		return semantics.ErrShutdown
	}
	if changed := g.reloads.running.RestartsFor(cfg); len(changed) > 0 {
		return fmt.Errorf("a restart is needed to change %s", strings.Join(changed, ", "))
	}
	if err := cfg.CheckListeners(); err != nil {
		return err
	}
	users, err := usersOf(cfg)
	if err != nil {
		return err
	}
	if err := g.broker.Reload(brokerOptions(cfg)); err != nil {
		return err
	}
	g.gate.SetUsers(users)
	for i, l := range g.listeners {
		l.certificates.Store(cfg.Listeners[i].TLS)
	}
	g.bridges.Update(cfg.Bridges)
	g.reloads.running = cfg
	return nil
}

// certificates are the TLS settings of a listener, which each handshake looks up anew.
type certificates struct{ atomic.Pointer[tls.Config] }

func newCertificates(settings *tls.Config) *certificates {
	c := new(certificates)
	c.Store(settings)
	return c
}

func (c *certificates) config() *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return c.Load(), nil }}
}
