package gateway

import (
	"fmt"
	"log/slog"

	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

// adapter is a package under adapters/, bound to the settings of one backend.
type adapter interface {
	kind() semantics.BackendKind
	open() (semantics.Backend, error)
	check(semantics.Needs) error
	// inspect changes nothing. It may leave out the call of look if there is nothing to see.
	inspect(look func(listing) error) error
	warnings(semantics.Needs) ([]string, error)
	provision(semantics.Needs) error
	describe(semantics.Needs) string
	nativeName(semantics.Destination) (string, error)
	maxBodySize(semantics.Destination) (int, error)
}

// adapters has an entry for each type of backend.
var adapters = map[string]func(*config.Config, config.Backend, *slog.Logger) adapter{
	config.Embedded: newEmbedded,
	config.Kafka:    newKafka,
	config.RabbitMQ: newRabbitMQ,
}

// adapterSet has the adapters of a config, by the name of their backend.
type adapterSet struct {
	cfg    *config.Config
	byName map[string]adapter
}

func newAdapterSet(cfg *config.Config, log *slog.Logger) (adapterSet, error) {
	set := adapterSet{cfg, map[string]adapter{}}
	for _, b := range cfg.Backends {
		// A file cannot get these wrong, but a config that was built by hand can.
		if adapters[b.Type] == nil || set.byName[b.Name] != nil {
			return set, fmt.Errorf("backend %s: its name is taken, or its type %q is unknown", b.Name, b.Type)
		}
		set.byName[b.Name] = adapters[b.Type](cfg, b, log.With("backend", b.Name))
	}
	if set.byName[cfg.DefaultBackend] == nil {
		return set, fmt.Errorf("the default backend %q is not among the backends", cfg.DefaultBackend)
	}
	return set, nil
}
