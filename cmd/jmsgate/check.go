package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
	"jmsgate/gateway/bridge"
	"jmsgate/gateway/config"
)

func newCheckCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "check [DEST]",
		Short: "Check the config, and say what it means",
		Long: "Check the config, reach each backend and bridged broker, and name every topic, queue, setting and right\n" +
			"that is missing. Then print the settings in force or, with DEST, those of that\n" +
			"destination. Nothing is changed.",
		Example: "  jmsgate check\n  jmsgate check --config staging.yaml /queue/orders.new",
		Args:    atMostArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			var t table
			err = untilInterrupted(cmd.Context(), func() (err error) {
				t, err = checkAndDescribe(cfg, args)
				return err
			})
			if err != nil {
				return err
			}
			return t.print(cmd.OutOrStdout())
		},
	}
	addConfigFlag(cmd, &path)
	return cmd
}

func checkAndDescribe(cfg *config.Config, args []string) (table, error) {
	if len(args) == 0 {
		return checkAll(cfg)
	}
	route, err := cfg.RouteOf(args[0])
	if err != nil {
		return nil, err
	}
	native, err := gateway.CheckRoute(cfg, route)
	return describeRoute(cfg, route, native), err
}

func checkAll(cfg *config.Config) (table, error) {
	if err := errors.Join(gateway.Check(cfg), bridge.Check(cfg.Bridges)); err != nil {
		return nil, err
	}
	t := summaryOf(cfg)
	warnings, err := gateway.Warnings(cfg)
	for _, warning := range warnings {
		t.add("warning", "%s", warning)
	}
	return t, err
}

func summaryOf(cfg *config.Config) table {
	var t table
	t.add("config", "%s: ok", cmp.Or(cfg.File, "the defaults"))
	for _, listener := range cfg.Listeners {
		t.add("listener", "%s", describeListener(listener))
	}
	for _, backend := range cfg.Backends {
		t.add("backend", "%s", describeBackend(backend))
	}
	t.add("default_backend", "%s", cfg.DefaultBackend)
	t.add("users", "%s", describeUsers(cfg))
	for _, user := range cfg.Users {
		t.add("user", "%s: send %v, receive %v, admin %v%s%s", user.Name, user.Rights.Send, user.Rights.Receive, user.Rights.Admin,
			when(user.Rights.Monitor, ", monitor"), optional(", certificate %q", user.Certificate))
	}
	if f := cfg.Fleet; f != nil {
		t.add("fleet", "listen %s, advertise %s%s", f.Listen, f.Advertise, when(f.TLS != nil, ", with TLS"))
	}
	t.add("auto_create", "%t", cfg.AutoCreate)
	for _, d := range cfg.Declared {
		t.add("declared", "%s%s%s", d.Destination, optional(", subscription %q", d.Subscription), optional(", selector %q", d.Selector))
	}
	for _, rule := range cfg.Rules {
		p := rule.Policy
		t.add("rule", "%s: %d deliveries, delay %s x%g up to %s, dead letters to %s, priority window %d%s",
			rule.Match, p.MaxDeliveries, p.RedeliveryDelay, p.RedeliveryBackoff, p.RedeliveryMaxDelay,
			rule.DeadLetterName(), p.PriorityWindow,
			optional(", backlog up to %d", p.MaxBacklog)+optional(", alert at %d", p.AlertBacklog)+optional(", time to live %s", p.DefaultTTL)+
				optional(", subscriptions expire after %s", p.SubscriptionExpiry)+optional(", dead_letter_expired %t", p.DeadLetterExpired)+
				optional(", backend %s", rule.Backend)+optional(", native name %s", rule.NativeName)+optional(", start %s", rule.Start.String()))
	}
	for _, b := range cfg.Bridges {
		t.add("bridge", "%s: from %s to %s%s", b.Name, b.From, b.To, optional(", selector %q", b.Selector))
	}
	t.add("max_message_size", "%s", config.FormatSize(int64(cfg.Limits.MaxMessageSize)))
	t.add("memory", "%s", config.FormatSize(cfg.Limits.Memory))
	t.add("max_subscriptions", "%d", cfg.Limits.MaxSubscriptions)
	t.add("max_transactions", "%d", cfg.Limits.MaxTransactions)
	return t
}

func describeRoute(cfg *config.Config, route config.Route, native gateway.Native) table {
	var t table
	t.add("destination", "%s", route.Destination)
	if route.Rule == nil {
		t.add("rule", "none matches, so the defaults apply")
	} else {
		t.add("rule", "%s (%s:%d)", route.Rule.Match, cfg.File, route.Rule.Line)
	}
	t.add("backend", "%s", describeBackend(route.Backend))
	t.add("native_name", "%s", native.Name)
	if start := cfg.PlacementOf(route.Destination).Start.String(); start != "" {
		t.add("start", "%s", start)
	}
	p := route.Policy
	t.add("max_deliveries", "%d", p.MaxDeliveries)
	t.add("redelivery_delay", "%s", p.RedeliveryDelay)
	t.add("redelivery_backoff", "%g", p.RedeliveryBackoff)
	t.add("redelivery_max_delay", "%s", p.RedeliveryMaxDelay)
	t.add("dead_letter", "%s", p.DeadLetterOf(route.Destination))
	t.add("priority_window", "%d", p.PriorityWindow)
	t.add("max_backlog", "%s", cmp.Or(optional("%d", p.MaxBacklog), "none"))
	t.add("alert_backlog", "%s", cmp.Or(optional("%d", p.AlertBacklog), "none"))
	t.add("default_ttl", "%s", cmp.Or(optional("%s", p.DefaultTTL), "none"))
	t.add("subscription_expiry", "%s", cmp.Or(optional("%s", p.SubscriptionExpiry), "none"))
	t.add("dead_letter_expired", "%t", p.DeadLetterExpired)
	t.add("max_message_size", "%s", config.FormatSize(int64(native.MaxBodySize)))
	return t
}

func describeListener(l config.Listener) string {
	text := l.String()
	if l.Dialect != nil {
		text += optional(", dialect %s", l.Dialect.Name)
	}
	if l.TLS != nil {
		text += ", certificate valid until " + l.TLS.Certificates[0].Leaf.NotAfter.Format(time.DateOnly)
	}
	if l.TLS != nil && l.TLS.ClientCAs != nil {
		text += ", clients need a certificate"
	}
	return text + optional(", pages from %s", strings.Join(l.Origins, " ")) + optional(", hosts %s", strings.Join(l.Hosts, " "))
}

func describeBackend(b config.Backend) string {
	if b.Type == config.Embedded {
		return fmt.Sprintf("%s (%s, in %s)", b.Name, b.Type, b.Places()[0])
	}
	return fmt.Sprintf("%s (%s, at %s, prefix %s, create %t)", b.Name, b.Type, strings.Join(b.Places(), " "), b.Prefix, b.Create)
}

func describeUsers(cfg *config.Config) string {
	names := make([]string, len(cfg.Users))
	for i, user := range cfg.Users {
		names[i] = user.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none, so any login is accepted")
}

// optional is empty for a zero value.
func optional[T comparable](format string, value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprintf(format, value)
}
