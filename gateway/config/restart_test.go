package config_test

import (
	"fmt"
	"strings"
	"testing"

	"jmsgate/gateway/config"
)

const onBothBrokers = `
backends: {k: {type: kafka, brokers: h, tls: true}, r: {type: rabbitmq, url: "amqp://h"}}
default_backend: k
fleet: {secret: s}
destinations:
  - {match: /queue/pay, native_name: payments, start: latest}
  - {match: /queue/r.new, backend: r, native_name: r.old}
  - {match: /queue/r.far, backend: r, native_name: elsewhere}
  - {match: /queue/r.>, backend: r, max_deliveries: 3}
`

func parsed(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestChangesThatNeedARestartAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"max_deliveries: 3", "max_deliveries: 4", ""},
		{"secret: s", "secret: t", "fleet"},
		{"fleet: {secret: s}", "", "fleet"},
		{", tls: true", "", "backends"},
		{"default_backend: k", "default_backend: k\nlisteners: [{url: 'ws://127.0.0.1'}]", "listeners"},
		{"payments, start: latest", "other", "the native_name of /queue/pay, the start of /queue/pay"},
	} {
		next := parsed(t, strings.Replace(onBothBrokers, c[0], c[1], 1))
		if got := strings.Join(parsed(t, onBothBrokers).RestartsFor(next), ", "); got != c[2] {
			t.Errorf("%q for %q: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestANativeNameMakesAnAliasOnItsOwnBackend(t *testing.T) {
	const want = "[{/topic/payments /queue/pay} {/queue/r.old /queue/r.new}]"
	if got := fmt.Sprint(parsed(t, onBothBrokers).Aliases()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
