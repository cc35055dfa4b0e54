package config_test

import (
	"testing"
	"time"

	"jmsgate/gateway/config"
)

const threeBackends = `
backends:
  local: {type: embedded}
  rabbit:
    type: rabbitmq
    urls: ["amqps://u:p%2Fq@one/shop", "amqps://u:p@[::1]:5000"]
    exchange: events
    create: false
  events:
    type: kafka
    brokers: ["one, two:9093", "[::1]"]
    sasl: {mechanism: scram-sha-512, username: u, password: p}
    partitions: 6
    replication_factor: 3
    prefix: staging.
    send_timeout: 5s
default_backend: local
destinations:
  - {match: /queue/DLQ.payments, native_name: failed}
  - {match: /queue/payments, backend: events, native_name: payments, start: 2026-03-01T08:00:00Z}
  - {match: /queue/orders, backend: rabbit, native_name: payments}
  - {match: /topic/orders, backend: rabbit, native_name: payments}
  - {match: /topic/>, backend: events, start: Earliest}
`

func TestBrokerBackends(t *testing.T) {
	backends := mustParse(t, threeBackends).Backends
	equal(t, "rabbitmq", backends[1], config.Backend{
		Name: "rabbit", Type: config.RabbitMQ, URLs: []config.Secret{"amqps://u:p%2Fq@one/shop", "amqps://u:p@[::1]:5000"},
		Exchange: "events", Prefix: "jmsgate.", SendTimeout: 20 * time.Second,
	})
	equal(t, "its places", backends[1].Places(), []string{"amqps://one:5671/shop", "amqps://[::1]:5000/"})
	equal(t, "kafka", backends[2], config.Backend{
		Name: "events", Type: config.Kafka, Brokers: []string{"one:9092", "two:9093", "[::1]:9092"},
		SASL:       config.SASL{Mechanism: "SCRAM-SHA-512", Username: "u", Password: "p"},
		Partitions: 6, ReplicationFactor: 3, Prefix: "staging.", Create: true, SendTimeout: 5 * time.Second,
	})
}

func TestRulesPlaceDestinations(t *testing.T) {
	cfg := mustParse(t, threeBackends)
	for destination, want := range map[string][3]string{
		"/queue/payments":     {"events", "payments", "2026-03-01T08:00:00Z"},
		"/queue/DLQ.payments": {"events", "failed", ""},
		"/queue/DLQ.orders":   {"rabbit", "", ""},
		"/topic/prices":       {"events", "", "earliest"},
		"/queue/other":        {"local", "", ""},
	} {
		route, err := cfg.RouteOf(destination)
		equal(t, "error", err, nil)
		placement := cfg.PlacementOf(route.Destination)
		equal(t, destination, [3]string{route.Backend.Name, placement.NativeName, placement.Start.String()}, want)
	}
}

func TestTLSIsOffUnlessAskedFor(t *testing.T) {
	for text, want := range map[string]bool{"": false, "tls: false": false, "tls: true": true, "tls: {}": true} {
		equal(t, text, mustParse(t, kafka(text)).Backends[0].TLS != nil, want)
	}
	equal(t, "server_name", mustParse(t, kafka("tls: {server_name: k}")).Backends[0].TLS.ServerName, "k")
}

func TestUsersOrAllowAnonymousPermitAnyAddress(t *testing.T) {
	for _, text := range []string{"allow_anonymous: true", "users: [{name: a, password: p}]"} {
		cfg := mustParse(t, "listeners: ['stomp://:7000']\n"+text)
		equal(t, text, cfg.Listeners[0].String(), "stomp://0.0.0.0:7000")
		equal(t, "from this machine", cfg.Listeners[0].FromThisMachine().String(), "stomp://127.0.0.1:7000")
		equal(t, "SetListeners", cfg.SetListeners("stomp://[::]"), nil)
	}
	if config.Default().SetListeners("stomp://0.0.0.0") == nil {
		t.Error("SetListeners opened a gateway without users to the network")
	}
}
