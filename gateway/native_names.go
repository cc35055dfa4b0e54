package gateway

import (
	"errors"
	"fmt"
	"slices"

	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

// checkNativeNames refuses a native_name that is also the usual name of another
// destination in the config. Only an adapter knows the usual names.
func (s adapterSet) checkNativeNames() error {
	type place struct {
		backend, name string
		kind          semantics.Kind
	}
	owners := map[place]semantics.Destination{}
	var errs []error
	for _, d := range namedDestinations(s.cfg) {
		backend := s.cfg.BackendOf(d)
		a := s.byName[backend.Name]
		if a == nil {
			return fmt.Errorf("the rule for %s names a backend that is not among the backends", d)
		}
		name, err := a.nativeName(d)
		at := place{backend.Name, name, d.Kind}
		if backend.Type == config.Kafka { // its queues are topics too
			at.kind = semantics.Topic
		}
		if owner, taken := owners[at]; taken && err == nil {
			err = fmt.Errorf("%s and %s would both be %q there; change the native_name of one", owner, d, name)
		}
		if err != nil {
			errs = append(errs, backendError{backend.Name, err})
		}
		owners[at] = d
	}
	return errors.Join(errs...)
}

// namedDestinations lists, once each, those that a config names without a wildcard.
func namedDestinations(cfg *config.Config) []semantics.Destination {
	var named []semantics.Destination
	add := func(d semantics.Destination) {
		if d.Name != "" && !d.IsPattern() && !slices.Contains(named, d) {
			named = append(named, d)
		}
	}
	for _, rule := range cfg.Rules {
		add(rule.Match)
		add(rule.Policy.DeadLetter)
	}
	for _, declaration := range cfg.Declared {
		add(declaration.Destination)
	}
	return named
}
