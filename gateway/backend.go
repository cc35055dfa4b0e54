package gateway

import (
	"errors"
	"fmt"
	"log/slog"

	"jmsgate/adapters/embedded"
	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

// Check reports whether Start could use the backends of a config. It changes nothing.
func Check(cfg *config.Config) error {
	backend, err := soleBackend(cfg)
	if err != nil {
		return err
	}
	if err := embedded.Check(backend.Dir); err != nil {
		return fmt.Errorf("backend %s: %w", backend.Name, err)
	}
	return nil
}

func openBackend(cfg *config.Config, log *slog.Logger) (semantics.Backend, error) {
	backend, err := soleBackend(cfg)
	if err != nil {
		return nil, err
	}
	opened, err := embedded.Open(embedded.Options{Dir: backend.Dir, Log: log})
	if err != nil {
		return nil, fmt.Errorf("backend %s: %w", backend.Name, err)
	}
	return opened, nil
}

// soleBackend guards against a config that was built by hand; a file cannot say otherwise.
func soleBackend(cfg *config.Config) (config.Backend, error) {
	if len(cfg.Backends) != 1 || cfg.Backends[0].Type != config.Embedded {
		return config.Backend{}, errors.New("the config must have exactly one backend, of type embedded")
	}
	return cfg.Backends[0], nil
}
