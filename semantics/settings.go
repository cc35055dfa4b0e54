package semantics

import "sync/atomic"

// settings are the options that a reload replaces. One value never changes, so its
// address tells whether what was derived from it is still true.
type settings struct {
	rules    Rules
	declared *declaredNames
	users    map[string]*Rights
	aliases  []Alias
	// limitsBacklogs says that some rule has a MaxBacklog.
	limitsBacklogs bool
}

func newSettings(options Options) *settings {
	s := &settings{rules: options.Rules, declared: newDeclaredNames(options), users: map[string]*Rights{}, aliases: options.Aliases}
	for name, rights := range options.Users {
		s.users[name] = &rights
	}
	for _, rule := range options.Rules {
		s.limitsBacklogs = s.limitsBacklogs || rule.Policy.MaxBacklog > 0
	}
	return s
}

// liveSettings are those in force.
type liveSettings struct{ atomic.Pointer[settings] }

func (l *liveSettings) policyFor(d Destination) Policy { return l.Load().rules.PolicyFor(d) }

func (l *liveSettings) follow(d Destination) *livePolicy { return &livePolicy{settings: l, name: d} }

// livePolicy is the policy of one destination, which is looked up again only after a reload.
type livePolicy struct {
	settings *liveSettings
	name     Destination
	found    atomic.Pointer[foundPolicy]
}

type foundPolicy struct {
	Policy
	in *settings
}

func (p *livePolicy) get() *Policy {
	found, current := p.found.Load(), p.settings.Load()
	if found == nil || found.in != current {
		found = &foundPolicy{current.rules.PolicyFor(p.name), current}
		p.found.Store(found)
	}
	return &found.Policy
}
