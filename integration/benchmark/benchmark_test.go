//go:build linux

package main

import (
	"encoding/xml"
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
func reportOf(p plan, cells ...cell) *report {
	r := &report{plan: p, disk: diskFigures{bytesPerSecond: 1000 * 64 << 10, syncsPerSecond: 2000, syncP99: 0.7}}
	for i, s := range p.servers {
		r.columns = append(r.columns, &column{server: s, cells: map[string]cell{p.workloads[0].name: cells[i]}})
	}
	return r
}

func TestVerdictIsAgainstTheBestPeer(t *testing.T) {
	for _, c := range []struct {
		workload                      string
		ours, classic, artemis, relay float64
		want                          string
	}{
		{"base", 800, 50, 100, 9000, "800/s, 8.0x"},
		{"base", 799, 100, 50, 9000, "799/s, **7.9x of 8x, 8% of client, lost**"},
		{"latency", 0.25, 2, 0.5, 0.01, "0.25 ms, 2.0x"},
		{"latency", 1, 1, 2, 0.75, "1.00 ms, 1.0x, 75% of client"},
		{"64k", 700, 1400, 10, 9000, "700/s, 0.5x, 70% of disk"},
		{"64k", 699, 1398, 10, 9000, "699/s, **0.5x, 69% of disk, lost**"},
		{"one-waiting", 1500, 1500, 10, 9000, "1.5k/s, 1.0x, 75% of disk"},
		{"durable", 1500, 1500, 10, 0, "1.5k/s, **1.0x, lost**"},
		{"persistent-latency", 1, 1, 2, 0.01, "1.00 ms, 1.0x, 70% of disk"},
		{"backlog", 900, 300, 0, 0, "900/s of 10M, 3.0x"},
	} {
		p := mustPlan(t, "-servers", "relay,jmsgate,classic,artemis", "-workloads", c.workload)
		r := reportOf(p, cell{figure: c.ours}, cell{figure: c.classic}, cell{figure: c.artemis}, cell{figure: c.relay})
		if got := r.text(r.columns[0], p.workloads[0]); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAPeerThatFailsOrLacksARowSaysSo(t *testing.T) {
	p := mustPlan(t, "-servers", "jmsgate,classic,artemis,rabbitmq", "-workloads", "like")
	r := reportOf(p, cell{figure: 2e6}, cell{figure: 1e5}, cell{err: errors.New("stalled")}, cell{})
	for _, want := range []string{"| 100k/s | **failed** | lacks it | 2M/s, 20.0x |\n", "- Artemis failed in `like`: stalled\n"} {
		if got := r.markdown(); !strings.Contains(got, want) || r.jmsgateFailed() {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	var plot struct {
		Dots   []struct{} `xml:"circle"`
		Labels []string   `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(r.plot()), &plot); err != nil || len(plot.Dots) != 2 || !strings.Contains(strings.Join(plot.Labels, " "), "0.5x 1x 2x") {
		t.Errorf("want an axis, a dot in the legend and one for the cell: %v\n%s", err, r.plot())
	}
}

func TestOnlyACellUnderItsTargetHasItsBackendMeasured(t *testing.T) {
	p := mustPlan(t, "-servers", "jmsgate-kafka,jmsgate-rabbitmq,artemis,franz-go,amqp091", "-workloads", "tls")
	r, w := reportOf(p, cell{figure: 200}, cell{figure: 30}, cell{figure: 50}, cell{}, cell{figure: 40}), p.workloads[0]
	if got := r.text(r.columns[1], w); r.needs(p.servers[3], w) || !r.needs(p.servers[4], w) || got != "30/s, 0.6x, 75% of backend" {
		t.Errorf("got %s", got)
	}
}

func TestFranzGoIsMeasuredFromSendToDelivery(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	result, err := runNative(t.Context(), franzGo(cluster.ListenAddrs()[0]), workload{}, 0, 100*time.Millisecond)
	if err != nil || result.Messages < 500 || result.Latency.P99 <= 0 {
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
	in, err := launch(t.Context(), p, p.servers[0], workload{})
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
