package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

func newCheckCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "check [DEST]",
		Short: "Check the config, and say what it means",
		Long: "Check the config and its backend, and print the settings in force.\n" +
			"With DEST, print those of that destination. Nothing is changed.",
		Example: "  jmsgate check\n  jmsgate check --config staging.yaml /queue/orders.new",
		Args:    atMostArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			if err := gateway.Check(cfg); err != nil {
				return err
			}
			if len(args) == 0 {
				return summaryOf(cfg).print(cmd.OutOrStdout())
			}
			route, err := cfg.RouteOf(args[0])
			if err != nil {
				return err
			}
			return describeRoute(cfg, route).print(cmd.OutOrStdout())
		},
	}
	addConfigFlag(cmd, &path)
	return cmd
}

func summaryOf(cfg *config.Config) table {
	var t table
	t.add("config", "%s: ok", cmp.Or(cfg.File, "the defaults"))
	for _, listener := range cfg.Listeners {
		t.add("listener", "%s", listener)
	}
	for _, backend := range cfg.Backends {
		t.add("backend", "%s", describeBackend(backend))
	}
	t.add("auto_create", "%t", cfg.AutoCreate)
	for _, d := range cfg.Declared {
		t.add("declared", "%s%s%s", d.Destination, optional(", subscription %q", d.Subscription), optional(", selector %q", d.Selector))
	}
	for _, rule := range cfg.Rules {
		p := rule.Policy
		t.add("rule", "%s: %d deliveries, delay %s x%g up to %s, dead letters to %s, priority window %d",
			rule.Match, p.MaxDeliveries, p.RedeliveryDelay, p.RedeliveryBackoff, p.RedeliveryMaxDelay,
			rule.DeadLetterName(), p.PriorityWindow)
	}
	t.add("max_message_size", "%s", config.FormatSize(int64(cfg.Limits.MaxMessageSize)))
	t.add("memory", "%s", config.FormatSize(cfg.Limits.Memory))
	t.add("max_subscriptions", "%d", cfg.Limits.MaxSubscriptions)
	t.add("max_transactions", "%d", cfg.Limits.MaxTransactions)
	return t
}

func describeRoute(cfg *config.Config, route config.Route) table {
	var t table
	t.add("destination", "%s", route.Destination)
	if route.Rule == nil {
		t.add("rule", "none matches, so the defaults apply")
	} else {
		t.add("rule", "%s (%s:%d)", route.Rule.Match, cfg.File, route.Rule.Line)
	}
	t.add("backend", "%s", describeBackend(route.Backend))
	t.add("native_name", "%s", route.NativeName)
	p := route.Policy
	t.add("max_deliveries", "%d", p.MaxDeliveries)
	t.add("redelivery_delay", "%s", p.RedeliveryDelay)
	t.add("redelivery_backoff", "%g", p.RedeliveryBackoff)
	t.add("redelivery_max_delay", "%s", p.RedeliveryMaxDelay)
	t.add("dead_letter", "%s", p.DeadLetterOf(route.Destination))
	t.add("priority_window", "%d", p.PriorityWindow)
	t.add("max_message_size", "%s", config.FormatSize(int64(cfg.Limits.MaxMessageSize)))
	return t
}

func describeBackend(b config.Backend) string {
	return fmt.Sprintf("%s (%s, in %s)", b.Name, b.Type, absolute(b.Dir))
}

// absolute shows where a relative folder really is, which depends on where the command runs.
func absolute(dir string) string {
	if path, err := filepath.Abs(dir); err == nil {
		return path
	}
	return dir
}

func optional(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}
