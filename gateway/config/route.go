package config

import (
	"cmp"
	"fmt"

	"jmsgate/semantics"
)

// Route is what a config means for one destination.
type Route struct {
	Destination semantics.Destination
	// Rule is the one that matches, or nil.
	Rule    *Rule
	Backend Backend
	Policy  semantics.Policy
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
	return Route{Destination: d, Rule: c.ruleCovering(d), Backend: c.BackendOf(d), Policy: c.BrokerRules().PolicyFor(d)}, nil
}

// BackendOf returns the backend that holds a destination.
func (c *Config) BackendOf(d semantics.Destination) Backend {
	return c.backendNamed(cmp.Or(c.BrokerRules().BackendFor(d), c.DefaultBackend))
}
