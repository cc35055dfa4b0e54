package config_test

import (
	"os"
	"reflect"
	"testing"
	"time"

	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

const everyKey = `
destinations:
  - match: /queue/orders.>
    backend: disk
    max_deliveries: 3
    redelivery_delay: 250ms
    redelivery_backoff: 1.5
    redelivery_max_delay: 1m30s
    dead_letter: /queue/failed
    priority_window: 1_000
  - match: /topic/*
listeners:
  - url: stomp://localhost:7000
  - stomp://[::1]
backends:
  disk: {type: embedded, dir: /var/café}
default_backend: disk
declare:
  - /queue/orders.new
  - {topic: /topic/prices.>, subscription: billing, selector: "region = 'EU'"}
auto_create: false
limits: {max_message_size: 1MB, memory: 0.5 GiB, max_subscriptions: 7, max_transactions: 08}
`

func mustParse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("bridge.yaml", []byte(text))
	if err != nil {
		t.Fatalf("Parse:\n%v", err)
	}
	return cfg
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func queue(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func topic(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Topic, Name: name}
}

func TestEveryKey(t *testing.T) {
	cfg := mustParse(t, everyKey)
	equal(t, "listeners", []string{cfg.Listeners[0].String(), cfg.Listeners[1].String()},
		[]string{"stomp://127.0.0.1:7000", "stomp://[::1]:61613"})
	equal(t, "backends", cfg.Backends, []config.Backend{{Name: "disk", Type: "embedded", Dir: "/var/café"}})
	equal(t, "declared", cfg.Declared, []semantics.Declaration{
		{Destination: queue("orders.new")},
		{Destination: topic("prices.>"), Subscription: "billing", Selector: "region = 'EU'"},
	})
	equal(t, "auto_create", cfg.AutoCreate, false)
	equal(t, "rules", cfg.Rules, []config.Rule{
		{Line: 3, Rule: semantics.Rule{Backend: "disk", Match: queue("orders.>"), Policy: semantics.Policy{
			MaxDeliveries: 3, RedeliveryDelay: 250 * time.Millisecond, RedeliveryBackoff: 1.5,
			RedeliveryMaxDelay: 90 * time.Second, DeadLetter: queue("failed"), PriorityWindow: 1000,
		}}},
		{Line: 11, Rule: semantics.Rule{Match: topic("*"), Policy: semantics.DefaultPolicy()}},
	})
	equal(t, "limits", cfg.Limits, semantics.Limits{MaxMessageSize: 1e6, Memory: 512 << 20, MaxSubscriptions: 7, MaxTransactions: 8})
}

func TestFilesThatSayNothingGiveTheDefaults(t *testing.T) {
	want := config.Default()
	want.File = "bridge.yaml"
	for _, text := range []string{"", "\n\n", "# nothing\n", "---\n", "{}", "\uFEFF", "listeners:\nbackends:\ndeclare:\ndestinations:\nusers:\nlimits:\n"} {
		equal(t, text, mustParse(t, text), want)
	}
}

func TestOnlyTheDefaultFileMayBeAbsent(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := config.Load(config.DefaultFile); err == nil {
		t.Error("a named file that is absent was accepted")
	}
	cfg, err := config.Load("")
	equal(t, "error without a file", err, nil)
	equal(t, "config without a file", cfg, config.Default())

	equal(t, "write", os.WriteFile(config.DefaultFile, []byte("auto_create: no"), 0o600), nil)
	cfg, err = config.Load("")
	equal(t, "error with a file", err, nil)
	equal(t, "auto_create", cfg.AutoCreate, false)
}

func TestTheRepositorysFileIsTheDefaults(t *testing.T) {
	cfg, err := config.Load("../../bridge.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range cfg.Rules {
		equal(t, rule.Match.String(), rule.Policy, semantics.DefaultPolicy())
	}
	cfg.File, cfg.Rules = "", nil
	equal(t, "config", cfg, config.Default())
}

func TestDefaultLimitsGiveWay(t *testing.T) {
	for text, want := range map[string][2]int64{
		"memory: 32MiB":                          {8 << 20, 32 << 20},
		"memory: 4GiB":                           {64 << 20, 4 << 30},
		"max_message_size: 1KiB":                 {1 << 10, 256 << 20},
		"max_message_size: 128MiB":               {128 << 20, 512 << 20},
		"max_message_size: 16MiB, memory: 32MiB": {16 << 20, 32 << 20},
	} {
		limits := mustParse(t, "limits: {"+text+"}").Limits
		equal(t, text, [2]int64{int64(limits.MaxMessageSize), limits.Memory}, want)
	}
}

func TestDefaultDelaysGiveWay(t *testing.T) {
	for text, want := range map[string][2]time.Duration{
		"redelivery_delay: 5m":       {5 * time.Minute, 5 * time.Minute},
		"redelivery_delay: 0":        {0, time.Minute},
		"redelivery_max_delay: 10ms": {10 * time.Millisecond, 10 * time.Millisecond},
	} {
		policy := mustParse(t, "destinations: [{match: /queue/a, "+text+"}]").Rules[0].Policy
		equal(t, text, [2]time.Duration{policy.RedeliveryDelay, policy.RedeliveryMaxDelay}, want)
	}
}

func TestRulesMayShareSettingsByAnchor(t *testing.T) {
	rules := mustParse(t, `
destinations:
  - &patient {match: /queue/a, max_deliveries: &many 50, redelivery_delay: 5s}
  - {<<: *patient, match: /queue/b, redelivery_delay: 7s, priority_window: *many}
  - &self {<<: [*self], match: /queue/c}
`).Rules
	want := rules[0].Policy
	want.RedeliveryDelay, want.PriorityWindow = 7*time.Second, 50
	equal(t, "merged rule", rules[1].Rule, semantics.Rule{Match: queue("b"), Policy: want})
	equal(t, "rule that merges itself", rules[2].Policy, semantics.DefaultPolicy())
}

func TestEnvironmentIsText(t *testing.T) {
	const awkward = "a\nusers: [x] # ${PORT} \"'"
	t.Setenv("DIR", awkward)
	t.Setenv("PORT", "7000")
	cfg := mustParse(t, `
listeners: ["stomp://127.0.0.1:${PORT}"]
backends:
  local:
    type: embedded
    dir: $PORT/${}/$${PORT}/${DIR}
limits:
  max_transactions: ${PORT}
`)
	equal(t, "dir", cfg.Backends[0].Dir, "$PORT/${}/$7000/"+awkward)
	equal(t, "port", cfg.Listeners[0].Address.Port(), 7000)
	equal(t, "number", cfg.Limits.MaxTransactions, 7000)
}

func TestTheFirstMatchingRuleRoutes(t *testing.T) {
	cfg := mustParse(t, "destinations: [{match: /queue/a.b, max_deliveries: 1}, {match: /queue/a.>, max_deliveries: 2}]")
	for destination, want := range map[string]int{"/queue/a.b": 1, "/queue/a.b.c": 2, "/topic/a.b": 10} {
		route, err := cfg.RouteOf(destination)
		equal(t, "error", err, nil)
		equal(t, destination, route.Policy.MaxDeliveries, want)
		equal(t, "backend", route.Backend.Name, "local")
	}
}
