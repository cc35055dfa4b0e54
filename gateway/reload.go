package gateway

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"jmsgate/gateway/bridge"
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
	if len(g.reloads.running.Users) > 0 && len(cfg.Users) == 0 && !cfg.AllowAnonymous {
		return errors.New("the config has lost its users, which would turn logins off; if that is meant, set allow_anonymous: true, or restart")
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
	g.log.Info("reloaded", "config", cmp.Or(cfg.File, "none"), "changed", cmp.Or(strings.Join(changedSections(g.reloads.running, cfg), ","), "none"))
	g.reloads.running = cfg
	return nil
}

// changedSections looks at those that a reload can change.
func changedSections(old, next *config.Config) (changed []string) {
	sameRule := func(a, b config.Rule) bool {
		a.Line = b.Line
		return reflect.DeepEqual(a, b)
	}
	for section, same := range map[string]bool{
		"users":           reflect.DeepEqual(old.Users, next.Users),
		"allow_anonymous": old.AllowAnonymous == next.AllowAnonymous,
		"destinations":    slices.EqualFunc(old.Rules, next.Rules, sameRule),
		"declare":         reflect.DeepEqual(old.Declared, next.Declared),
		"auto_create":     old.AutoCreate == next.AutoCreate,
		"bridges":         slices.EqualFunc(old.Bridges, next.Bridges, bridge.Spec.Equal),
	} {
		if !same {
			changed = append(changed, section)
		}
	}
	slices.Sort(changed)
	return changed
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
