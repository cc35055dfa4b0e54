package gateway

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

var silent = slog.New(slog.DiscardHandler)

// Native is a destination as its backend has it.
type Native struct {
	Name string
	// MaxBodySize is in bytes, and within the config's limit.
	MaxBodySize int
}

// Check reaches each backend, and names all that would keep the gateway from
// using it. It changes nothing.
func Check(cfg *config.Config) error {
	return onEachAdapter(cfg, func(set adapterSet, name string, a adapter) error {
		if err := a.check(set.needsOf(name)); err != nil {
			return err
		}
		return a.inspect(func(list listing) error {
			_, err := set.checkListed(name, list)
			return err
		})
	})
}

// Warnings names what Check allows, and may be a mistake. It changes nothing.
func Warnings(cfg *config.Config) (warnings []string, err error) {
	var mu sync.Mutex
	err = onEachAdapter(cfg, func(set adapterSet, name string, a adapter) error {
		found, err := a.warnings(set.needsOf(name))
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, found...)
		return err
	})
	slices.Sort(warnings)
	return warnings, err
}

// CheckRoute is Check for a config that must serve one more destination.
func CheckRoute(cfg *config.Config, route config.Route) (Native, error) {
	wider := *cfg
	wider.Declared = append(slices.Clone(cfg.Declared), semantics.Declaration{Destination: route.Destination})
	if err := Check(&wider); err != nil {
		return Native{}, err
	}
	a := adapters[route.Backend.Type](cfg, route.Backend, silent)
	name, err := a.nativeName(route.Destination)
	if err != nil {
		return Native{}, backendError{route.Backend.Name, err}
	}
	size, err := a.maxBodySize(route.Destination)
	if err != nil {
		return Native{}, backendError{route.Backend.Name, err}
	}
	return Native{name, min(size, cfg.Limits.MaxMessageSize)}, nil
}

// Provision creates what the config needs in each backend, even where it says create: false.
func Provision(cfg *config.Config) error {
	return onEachAdapter(cfg, func(set adapterSet, name string, a adapter) error { return a.provision(set.needsOf(name)) })
}

// DescribeNeeds says what an administrator must make and grant. It reaches no backend.
func DescribeNeeds(cfg *config.Config) (string, error) {
	set, err := newAdapterSet(cfg, silent)
	if err != nil {
		return "", err
	}
	var sections []string
	for _, b := range cfg.Backends {
		needs := strings.TrimSpace(set.byName[b.Name].describe(set.needsOf(b.Name)))
		sections = append(sections, fmt.Sprintf("# Backend %s (%s, at %s)\n\n%s\n", b.Name, b.Type, strings.Join(b.Places(), " "), needs))
	}
	return strings.Join(sections, "\n"), set.checkNativeNames()
}

func onEachAdapter(cfg *config.Config, do func(set adapterSet, name string, a adapter) error) error {
	set, err := newAdapterSet(cfg, silent)
	if err != nil {
		return err
	}
	if err := set.checkNativeNames(); err != nil {
		return err
	}
	return forEachBackend(set.byName, func(name string, a adapter) error { return do(set, name, a) })
}

func (s adapterSet) needsOf(backend string) semantics.Needs {
	kinds := map[string]semantics.BackendKind{}
	for name, a := range s.byName {
		kinds[name] = a.kind()
	}
	needs := semantics.NeedsOf(brokerOptions(s.cfg), backend, kinds)
	if s.cfg.Fleet != nil {
		var jobs []string
		for _, spec := range s.cfg.Bridges {
			if backend == s.cfg.DefaultBackend {
				jobs = append(jobs, spec.Job())
			}
		}
		needs.AddFleet(jobs)
	}
	return needs
}
