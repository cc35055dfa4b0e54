package config

import (
	"fmt"
	"slices"

	"jmsgate/semantics"
)

// Route is what a config means for one destination.
type Route struct {
	Destination semantics.Destination
	// Rule is the one that matches, or nil.
	Rule    *Rule
	Backend Backend
	// NativeName is what the backend calls the destination.
	NativeName string
	Policy     semantics.Policy
}

// RouteOf looks up a destination, such as /queue/orders.
func (c *Config) RouteOf(destination string) (Route, error) {
	d, err := semantics.ParseDestination(destination)
	if err != nil {
		return Route{}, err
	}
	if d.IsPattern() {
		return Route{}, fmt.Errorf("%s has a wildcard; name one destination", d)
	}
	route := Route{Destination: d, Rule: c.ruleCovering(d), NativeName: d.String(), Policy: semantics.DefaultPolicy()}
	backend := c.DefaultBackend
	if route.Rule != nil {
		backend, route.Policy = route.Rule.Backend, route.Rule.Policy
	}
	i := slices.IndexFunc(c.Backends, func(b Backend) bool { return b.Name == backend })
	if i < 0 {
		return Route{}, fmt.Errorf("no backend is named %q", backend)
	}
	route.Backend = c.Backends[i]
	return route, nil
}
