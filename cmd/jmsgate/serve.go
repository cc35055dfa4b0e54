package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

type serveFlags struct {
	config  string
	data    string
	listen  []string
	profile string

	cert, key, clientCA string
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: "Run the gateway until SIGTERM or Ctrl-C. It then confirms what it has read,\n" +
			"disconnects its clients and exits 0. SIGHUP reloads the config. The log goes to\n" +
			"standard error.",
		Example: "  jmsgate serve\n  jmsgate serve --data /var/lib/jmsgate --listen stomp://127.0.0.1:61700",
		Args:    atMostArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := f.load()
			if err != nil {
				return err
			}
			tuneGarbageCollector(cfg)
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return withCPUProfile(f.profile, func() error { return f.serve(cmd.Context(), cfg, log) })
		},
	}
	addConfigFlag(cmd, &f.config)
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "keep the embedded backend in `DIR`, whatever the config says")
	flags.StringArrayVar(&f.listen, "listen", nil, "listen on `URL` instead of the config's listeners; may be repeated")
	flags.StringVar(&f.cert, "cert", "", "the certificate `FILE` for each --listen with stomp+tls://, wss://, amqps:// or https://")
	flags.StringVar(&f.key, "key", "", "the `FILE` with the key of --cert")
	flags.StringVar(&f.clientCA, "client-ca", "", "with --cert, accept only clients with a certificate signed by one in `FILE`")
	cmd.MarkFlagsRequiredTogether("cert", "key")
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
	return cfg, f.setListeners(cfg)
}

func (f *serveFlags) setListeners(cfg *config.Config) (err error) {
	var settings *tls.Config
	if f.cert != "" {
		if settings, err = config.ServerTLS(f.cert, f.key, f.clientCA); err != nil {
			return err
		}
	}
	if len(f.listen) > 0 {
		if err := cfg.SetListenersWithTLS(settings, f.listen...); err != nil {
			return fmt.Errorf("--listen %w", err)
		}
	}
	used := slices.ContainsFunc(cfg.Listeners, func(l config.Listener) bool { return settings != nil && l.TLS == settings })
	if !used && (f.cert != "" || f.clientCA != "") {
		return errors.New("--cert, --key and --client-ca go with one another, and with a --listen that has stomp+tls://, wss://, amqps:// or https://")
	}
	return nil
}

func (f *serveFlags) serve(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	f.config = cfg.File // if that file has gone by a reload, the defaults must not take its place
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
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

	go func() {
		for range hangUps {
			f.reload(g, log)
		}
	}()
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

func (f *serveFlags) reload(g *gateway.Gateway, log *slog.Logger) {
	cfg, err := f.load()
	if err == nil {
		err = g.Reload(cfg)
	}
	if err != nil {
		log.Error("cannot reload; the old config stays in force", "cause", err)
	}
}
