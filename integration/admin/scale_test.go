//go:build integration

package admin

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/loopback"
	"jmsgate/integration/internal/rig"
)

var (
	messages     = flag.Int("messages", 1_000_000, "messages of 256 bytes that wait")
	destinations = flag.Int("destinations", 10_000, "queues in which they wait")
	rounds       = flag.Int("rounds", 6, "pairs of rounds, with and without a watcher")
	round        = flag.Duration("round", 4*time.Second, "the length of each")
)

// pollInterval is the console's.
const pollInterval = 2 * time.Second

// BenchmarkWatching measures the built binary with many messages waiting in many queues:
//
//	go test -tags integration -run - -bench Watching/embedded -benchtime 1x ./integration/admin
func BenchmarkWatching(b *testing.B) {
	for _, backend := range rig.Backends() {
		b.Run(backend.Name, func(b *testing.B) {
			addresses, err := loopback.Addresses(1)
			check(b, err)
			url, binary := "http://"+addresses[0], rig.Build(b)
			p := rig.StartProcess(b, fmt.Sprintf("listeners: ['stomp://127.0.0.1:0', '%s']\n", url), backend)
			o := operator{p.Gateway, b, &api.Client{URL: url}}
			o.fill()
			ls := func() {
				output, err := exec.Command(binary, "ls", "--url", url).Output()
				if check(b, err); strings.Count(string(output), o.Queue("q")) != *destinations {
					b.Fatalf("ls lacks some queues:\n%.1000s", output)
				}
			}
			b.ReportMetric(milliseconds(ls), "ms/ls")
			b.ReportMetric(o.pollCost(), "cpu-ms/poll")
			o.compareThroughput(b)
			// This comes last, since a start is followed by a sweep of every queue.
			p.Restart()
			b.ReportMetric(milliseconds(o.openConsole), "ms/console-after-restart")
			b.ReportMetric(milliseconds(ls), "ms/ls-after-restart")
			b.ReportMetric(milliseconds(func() { o.raw("/metrics") }), "ms/metrics")
			eventually(b, func() any { return get[api.Summary](o, api.GetSummary, api.Query{}).Depth }, *messages)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func milliseconds(do func()) float64 {
	start := time.Now()
	do()
	return time.Since(start).Seconds() * 1000
}

func (o operator) fill() {
	c, body := o.Connect(), strings.Repeat("x", 256)
	for n := range *messages {
		if c.Post(o.Queue(fmt.Sprint("q", n**destinations / *messages)), body); n%1000 == 999 {
			c.Sync()
		}
	}
	c.Disconnect()
}

func (o operator) raw(path string) string {
	var text []byte
	response, err := http.Get(o.api.URL + path)
	if err == nil {
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
	}
	if err != nil || response.StatusCode != http.StatusOK {
		o.t.Errorf("%s: %v, %v", path, response, err)
	}
	return string(text)
}

func (o operator) openConsole() {
	o.raw("/")
	o.raw("/api/whoami")
	o.poll()
}

func (o operator) poll() {
	var asking sync.WaitGroup
	asking.Go(func() { o.raw("/api/summary") })
	asking.Go(func() { o.raw("/api/destinations?sort=depth&limit=50") })
	asking.Wait()
}

// compareThroughput changes which of each pair goes first, so that a drift favours neither.
func (o operator) compareThroughput(b *testing.B) {
	var alone, watched, costs []float64
	for n := range *rounds {
		rates := map[bool]float64{}
		for _, watching := range []bool{n%2 == 0, n%2 != 0} {
			rates[watching] = o.throughput(watching)
		}
		alone, watched, costs = append(alone, rates[false]), append(watched, rates[true]), append(costs, 100*(1-rates[true]/rates[false]))
	}
	b.Logf("messages a second alone: %.0f; watched: %.0f", alone, watched)
	b.ReportMetric(median(alone), "msg/s-alone")
	b.ReportMetric(median(watched), "msg/s-watched")
	b.ReportMetric(median(costs), "%-cost")
}

// pollCost is an idle gateway's processor time for each poll, one scrape included. It is what
// other programs disturb least.
func (o operator) pollCost() (milliseconds float64) {
	const polls = 5
	before := o.processorSeconds()
	for range polls {
		time.Sleep(pollInterval)
		o.poll()
	}
	return (o.processorSeconds() - before) * 1000 / polls
}

func (o operator) processorSeconds() (seconds float64) {
	_, rest, _ := strings.Cut(o.raw("/metrics"), "\nprocess_cpu_seconds_total ")
	_, err := fmt.Sscan(rest, &seconds)
	check(o.t, err)
	return seconds
}

func (o operator) throughput(watching bool) float64 {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	for at := pollInterval / 2; watching && at < *round; at += pollInterval {
		watcher.Go(func() { time.Sleep(at); o.poll() })
	}
	result, err := bench.Run(o.t.Context(), bench.Options{
		URL: "stomp://" + o.Address(0), Destination: o.Queue("load"), Persistent: true, Receipts: 1000, Ack: "client", Duration: *round,
	})
	check(o.t, err)
	return result.MessagesPerSecond
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
