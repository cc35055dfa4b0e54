package gateway

import (
	"log/slog"
	"slices"

	"jmsgate/adapters/embedded"
	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

type embeddedAdapter struct {
	options        embedded.Options
	maxMessageSize int
}

func newEmbedded(cfg *config.Config, b config.Backend, log *slog.Logger) adapter {
	return embeddedAdapter{embedded.Options{Dir: b.Dir, Log: log}, cfg.Limits.MaxMessageSize}
}

func (a embeddedAdapter) kind() semantics.BackendKind      { return semantics.BackendKind{Atomic: true} }
func (a embeddedAdapter) open() (semantics.Backend, error) { return embedded.Open(a.options) }
func (a embeddedAdapter) check(semantics.Needs) error      { return embedded.Check(a.options.Dir) }
func (a embeddedAdapter) provision(semantics.Needs) error  { return nil }

// inspect sees nothing: to open the store changes it, and a running gateway has it locked.
func (a embeddedAdapter) inspect(func(listing) error) error { return nil }

func (a embeddedAdapter) warnings(semantics.Needs) ([]string, error) { return nil, nil }

func (a embeddedAdapter) describe(semantics.Needs) string {
	return "Nothing but the right to write in " + a.options.Dir + ".\n"
}

func (a embeddedAdapter) nativeName(d semantics.Destination) (string, error) { return d.String(), nil }
func (a embeddedAdapter) maxBodySize(semantics.Destination) (int, error) {
	return a.maxMessageSize, nil
}

// warnOfForgottenStore is for a gateway that ran on the defaults and now has a broker.
// Only a backend that the config names can be searched for waiting messages.
func warnOfForgottenStore(cfg *config.Config, log *slog.Logger) {
	dir := config.Default().Backends[0].Dir
	isEmbedded := func(b config.Backend) bool { return b.Type == config.Embedded }
	if !slices.ContainsFunc(cfg.Backends, isEmbedded) && embedded.Exists(dir) {
		log.Warn("a folder holds an embedded store that the config does not name, so any messages there are not delivered", "dir", dir)
	}
}
