package config

import (
	"crypto/tls"
	"reflect"
	"slices"
)

// RestartsFor names the changes in next that a running gateway cannot make. The broker
// itself refuses a rule that moves a destination to another backend.
func (c *Config) RestartsFor(next *Config) (changed []string) {
	note := func(key string, same bool) {
		if !same && !slices.Contains(changed, key) {
			changed = append(changed, key)
		}
	}
	note("listeners", slices.EqualFunc(c.Listeners, next.Listeners, func(a, b Listener) bool {
		return equalButForFiles(&a, &b, &a.TLS, &b.TLS)
	}))
	note("backends", slices.EqualFunc(c.Backends, next.Backends, func(a, b Backend) bool {
		return equalButForFiles(&a, &b, &a.TLS, &b.TLS)
	}))
	note("default_backend", c.DefaultBackend == next.DefaultBackend)
	note("limits", c.Limits == next.Limits)
	if c.Fleet == nil || next.Fleet == nil {
		note("fleet", c.Fleet == next.Fleet)
	} else {
		a, b := *c.Fleet, *next.Fleet
		note("fleet", equalButForFiles(&a, &b, &a.TLS, &b.TLS))
	}
	for _, rule := range slices.Concat(c.Rules, next.Rules) {
		a, b := c.PlacementOf(rule.Match), next.PlacementOf(rule.Match)
		note("the native_name of "+rule.Match.String(), a.NativeName == b.NativeName)
		note("the start of "+rule.Match.String(), a.Start.String() == b.Start.String())
	}
	return changed
}

// equalButForFiles compares two copies, whose TLS settings it clears. A renewed certificate must not block a reload.
func equalButForFiles[T any](a, b *T, aTLS, bTLS **tls.Config) bool {
	same := (*aTLS == nil) == (*bTLS == nil)
	*aTLS, *bTLS = nil, nil
	return same && reflect.DeepEqual(a, b)
}
