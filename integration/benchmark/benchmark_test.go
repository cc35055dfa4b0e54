//go:build linux

package main

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/peer"
)

func mustPlan(t *testing.T, args ...string) plan {
	t.Helper()
	p, err := parsePlan(args)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// reportOf gives each server of the plan its cell for the plan's first workload.
func reportOf(p plan, cells ...cell) report {
	r := report{plan: p, disk: diskFigures{bytesPerSecond: 1000 * 64 << 10, syncsPerSecond: 2000, syncP99: 0.7}}
	for i, s := range p.servers {
		r.columns = append(r.columns, column{server: s, cells: map[string]cell{p.workloads[0].name: cells[i]}})
	}
	return r
}

func TestVerdictIsAgainstTheBestPeer(t *testing.T) {
	for _, c := range []struct {
		workload                      string
		ours, classic, artemis, relay float64
		advantage, met                string
	}{
		{"persistent", 500, 50, 100, 9000, "5.00x", "yes"},
		{"persistent", 499.9, 100, 50, 9000, "4.99x", "**no**"},
		{"latency", 0.25, 2, 0.5, 0.01, "2.00x", "yes"},
		{"latency", 1, 0.5, 2, 0.01, "0.50x", "**no**"},
		{"large", 700, 1400, 10, 9000, "0.50x", "yes, at 70% of the disk's ceiling"},
		{"large", 699, 1398, 10, 9000, "0.50x", "**no**"},
		{"one-waiting", 1500, 1500, 10, 9000, "1.00x", "yes, at 75% of the disk's ceiling"},
		{"many-waiting", 1500, 1500, 10, 9000, "1.00x", "**no**"},
		{"tls", 1500, 1500, 10, 2000, "1.00x", "yes, at 75% of the client's ceiling"},
		{"tls", 1500, 1500, 10, 0, "1.00x", "**no**"},
		{"latency", 1, 1, 2, 0.75, "1.00x", "yes, at 75% of the client's ceiling"},
		{"persistent-latency", 1, 1, 2, 0.01, "1.00x", "yes, at 70% of the disk's ceiling"},
	} {
		p := mustPlan(t, "-servers", "relay,jmsgate,classic,artemis", "-workloads", c.workload)
		r := reportOf(p, cell{figure: c.ours}, cell{figure: c.classic}, cell{figure: c.artemis}, cell{figure: c.relay})
		if got := r.judge(p.workloads[0]); got.advantage != c.advantage || got.met != c.met {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestFailedPeerLeavesNoVerdict(t *testing.T) {
	p := mustPlan(t, "-servers", "jmsgate,classic,artemis", "-workloads", "fan-out")
	got := reportOf(p, cell{figure: 2e6}, cell{figure: 1234}, cell{err: errors.New("stalled")}).markdown()
	for _, want := range []string{"| 2M/s | 1.23k/s | failed |  | 5x |  |\n", "- Artemis, fan-out: stalled\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestEachBackendIsJudgedAgainstItsOwnOpponents(t *testing.T) {
	p := mustPlan(t, "-servers", "classic,rabbitmq,jmsgate-kafka,franz-go,jmsgate-rabbitmq,amqp091", "-workloads", "persistent")
	got := reportOf(p, cell{figure: 50}, cell{figure: 20}, cell{figure: 200, p99: 7}, cell{figure: 401}, cell{figure: 30}, cell{figure: 40}).markdown()
	for _, want := range []string{
		"| Workload | ActiveMQ Classic | RabbitMQ | Times",
		"| jmsgate on Kafka | 200/s | 7.00 ms | n/a | n/a |\n",
		"| jmsgate on Kafka | the best peer | 4.00x | 2x | yes |\n",
		"| jmsgate on Kafka | plain franz-go | 0.49x | 0.5x | **no** |\n",
		"| jmsgate on RabbitMQ | RabbitMQ's STOMP plugin | 1.50x | 2x | yes, at 75% of the backend's ceiling |\n",
		"| jmsgate on RabbitMQ | native AMQP | 0.75x | none |  |\n",
		"fsync",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestFranzGoIsMeasuredFromSendToDelivery(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	result, err := runNative(t.Context(), franzGo(cluster.ListenAddrs()[0]), 256, 0, 100*time.Millisecond)
	if err != nil || result.Messages < nativeReceipts || result.Latency.P99 <= 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestUnknownNameIsRefused(t *testing.T) {
	if _, err := parsePlan([]string{"-servers", "jmsgate,kafka"}); err == nil || !strings.Contains(err.Error(), `"kafka" is not one of jmsgate,`) {
		t.Errorf("got %v", err)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v", odd, even)
	}
}

func TestRelayDeliversAndLeavesNothingBehind(t *testing.T) {
	p := mustPlan(t, "-servers", "relay")
	p.logs = t.TempDir()
	in, err := launch(t.Context(), p, p.servers[0])
	if err != nil {
		t.Fatal(err)
	}
	for destination, want := range map[string]int64{"/queue/a": 1000, "/topic/a": 3000} {
		result, err := bench.Run(t.Context(), bench.Options{
			URL: in.node.URL(peer.STOMP), Destination: destination, Producers: 2, Consumers: 3, Receipts: 10, Count: 1000,
		})
		if err != nil || result.Deliveries != want {
			t.Errorf("%s: got %+v, %v", destination, result, err)
		}
	}
	if err := in.stop(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(in.node.Path()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its folder: %v", err)
	}
}
