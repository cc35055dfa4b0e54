package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

type serveFlags struct {
	config  string
	data    string
	listen  []string
	profile string
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: "Run the gateway until SIGTERM or Ctrl-C. It then confirms what it has read,\n" +
			"disconnects its clients and exits 0. The log goes to standard error.",
		Example: "  jmsgate serve\n  jmsgate serve --data /var/lib/jmsgate --listen stomp://127.0.0.1:61700",
		Args:    atMostArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := f.load()
			if err != nil {
				return err
			}
			tuneGarbageCollector(cfg)
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return withCPUProfile(f.profile, func() error { return serve(cmd.Context(), cfg, log) })
		},
	}
	addConfigFlag(cmd, &f.config)
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "keep the embedded backend in `DIR`, whatever the config says")
	flags.StringArrayVar(&f.listen, "listen", nil, "listen on `URL` instead of the config's listeners; may be repeated")
	flags.StringVar(&f.profile, "profile", "", "write a CPU profile of the whole run to `FILE`")
	flags.Lookup("profile").Hidden = true
	return cmd
}

func addConfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "config", "", "read `FILE` (default ./"+config.DefaultFile+", if there is one)")
}

func (f *serveFlags) load() (*config.Config, error) {
	cfg, err := config.Load(f.config)
	if err != nil {
		return nil, err
	}
	if f.data != "" {
		cfg.SetDataDir(f.data)
	}
	if len(f.listen) > 0 {
		if err := cfg.SetListeners(f.listen...); err != nil {
			return nil, fmt.Errorf("--listen %w", err)
		}
	}
	return cfg, nil
}

func serve(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	g, err := gateway.Start(cfg, log)
	if err != nil {
		return err
	}
	for _, backend := range cfg.Backends {
		log.Info("backend open", "name", backend.Name, "type", backend.Type, "at", strings.Join(backend.Places(), ","))
	}
	for _, listener := range g.Listeners() {
		log.Info("listening", "url", listener.String())
	}
	log.Info("ready", "version", gateway.Version, "config", cmp.Or(cfg.File, "none"))

	select {
	case <-ctx.Done():
		log.Info("draining", "cause", context.Cause(ctx))
	case err = <-g.Failed():
	}
	if err := errors.Join(err, g.Close()); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}
