package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

const besideKafka = `
backends:
  local: {type: embedded}
  events: {type: kafka, brokers: "%s", %s}
default_backend: local
declare: [/queue/orders.new]
destinations:
  - {match: /queue/orders.>, backend: events}
  - {match: /queue/payments, backend: events, native_name: payments}
`

func fakeKafka(t *testing.T, options ...kfake.Opt) (address string) {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	check(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestRulesChooseTheBackend(t *testing.T) {
	yaml := fmt.Sprintf(besideKafka, fakeKafka(t), "")
	first := start(t, newConfig(t, yaml, anyPort))
	check(t, send(t, first.Listeners()[0], "/queue/orders.new", "in Kafka"))
	check(t, send(t, first.Listeners()[0], "/queue/other", "in the folder"))
	check(t, first.Close())

	onAnEmptyDisk := start(t, newConfig(t, yaml, anyPort)).Listeners()[0]
	expectBody(t, onAnEmptyDisk, "/queue/orders.new", "in Kafka")
	check(t, send(t, onAnEmptyDisk, "/queue/other", "the first here"))
	expectBody(t, onAnEmptyDisk, "/queue/other", "the first here")
}

func TestProvisionMakesWhatCheckMisses(t *testing.T) {
	cfg := newConfig(t, fmt.Sprintf(besideKafka, fakeKafka(t), "create: false, prefix: shop."), anyPort)
	err := gateway.Check(cfg)
	expectError(t, err, "shop.queue.orders.new", "shop.queue.DLQ.orders.new")
	for line := range strings.Lines(fmt.Sprint(err)) {
		if !strings.HasPrefix(line, "backend events: ") {
			t.Errorf("%q does not name its backend", line)
		}
	}
	check(t, gateway.Provision(cfg))
	check(t, gateway.Check(cfg))
	check(t, send(t, start(t, cfg).Listeners()[0], "/queue/orders.new", "provided for"))
}

func TestCheckRouteAsksTheBackend(t *testing.T) {
	cfg := newConfig(t, fmt.Sprintf(besideKafka, fakeKafka(t, kfake.SeedTopics(1, "payments")), ""), anyPort)
	route, err := cfg.RouteOf("/queue/payments")
	check(t, err)
	native, err := gateway.CheckRoute(cfg, route)
	check(t, err)
	if native.Name != "payments" || native.MaxBodySize < 512<<10 || native.MaxBodySize >= 2<<20 {
		t.Errorf("got %+v, want the topic payments and Kafka's limit of about 1 MiB", native)
	}
}

func TestSASLReachesKafka(t *testing.T) {
	address := fakeKafka(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "gate", "right-secret"))
	withPassword := func(password string) *config.Config {
		return newConfig(t, fmt.Sprintf(besideKafka, address, "sasl: {mechanism: scram-sha-256, username: gate, password: "+password+"}"))
	}
	check(t, gateway.Check(withPassword("right-secret")))
	if err := gateway.Check(withPassword("wrong-secret")); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want an error without the password", err)
	}
}

func TestABackendThatFailsToOpenLeavesTheOthersClosed(t *testing.T) {
	running := newConfig(t, "", anyPort)
	start(t, running)
	cfg := newConfig(t, "", anyPort)
	cfg.Backends = append(cfg.Backends, config.Backend{Name: "taken", Type: config.Embedded, Dir: running.Backends[0].Dir})
	_, err := gateway.Start(cfg, nil)
	expectError(t, err, "backend taken: ")
	cfg.Backends = cfg.Backends[:1]
	start(t, cfg)
}

func TestANativeNameMayNotBeAnothersUsualName(t *testing.T) {
	yaml := fmt.Sprintf(besideKafka, fakeKafka(t), "") + "  - {match: /topic/payments, backend: events}"
	_, err := gateway.Start(newConfig(t, yaml, anyPort), nil)
	expectError(t, err, `/queue/payments and /topic/payments would both be "payments"`)
}
