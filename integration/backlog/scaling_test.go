//go:build integration && linux

package backlog

import (
	"cmp"
	"testing"
	"time"

	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/peer"
	"jmsgate/integration/internal/rig"
)

// growths give the runs for a size n. Ten times n makes ten times the deliveries, or the same number.
var growths = []struct {
	name string
	n    int
	runs func(n int) []bench.Options
}{
	{"backlog", 500_000, func(n int) []bench.Options { return fillAndDrain(bench.Options{Count: int64(n)}) }},
	{"backlog-with-priorities", 200_000, func(n int) []bench.Options {
		return fillAndDrain(bench.Options{Count: int64(n), Priorities: true})
	}},
	{"backlog-with-selectors", 200_000, func(n int) []bench.Options {
		return fillAndDrain(bench.Options{Count: int64(n), Consumers: 10, Selectors: true, Match: "range"})
	}},
	{"delayed-backlog", 100_000, func(n int) []bench.Options {
		return []bench.Options{{Count: int64(n), Window: n, Delay: 5 * time.Second}}
	}},
	{"subscribers", 100, func(n int) []bench.Options {
		return []bench.Options{{Destination: "/topic/a", Count: 5000, Consumers: n, Window: 1000}}
	}},
	{"durable-subscribers", 100, func(n int) []bench.Options {
		return []bench.Options{{Destination: "/topic/a", Count: 2000, Consumers: n, Window: 1000, Durable: true}}
	}},
	{"subscribers-with-selectors", 100, func(n int) []bench.Options {
		return []bench.Options{{Destination: "/topic/a", Count: 1000 * int64(n), Consumers: n, Selectors: true}}
	}},
	{"queue-consumers", 100, func(n int) []bench.Options {
		return []bench.Options{{Count: 1000 * int64(n), Consumers: n}}
	}},
	{"queues", 1000, func(n int) []bench.Options {
		return []bench.Options{{Count: 50 * int64(n), Destinations: n}}
	}},
	{"topics", 1000, func(n int) []bench.Options {
		return []bench.Options{{Destination: "/topic/a", Count: 100 * int64(n), Destinations: n}}
	}},
}

func fillAndDrain(fill bench.Options) []bench.Options {
	drain := fill
	fill.Only, drain.Only = "send", "receive"
	return []bench.Options{fill, drain}
}

// BenchmarkScaling reports the gateway's CPU time at a size and at ten times that, and their ratio.
func BenchmarkScaling(b *testing.B) {
	binary := rig.Build(b)
	for _, g := range growths {
		b.Run(g.name, func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				small += cpuTime(b, binary, g.runs(g.n))
				large += cpuTime(b, binary, g.runs(10*g.n))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(g.n), "n")
			b.ReportMetric(small.Seconds()/float64(b.N), "cpu-s-at-n")
			b.ReportMetric(large.Seconds()/float64(b.N), "cpu-s-at-10n")
			b.ReportMetric(float64(large)/float64(small), "times")
		})
	}
}

// cpuTime is what a fresh gateway spends on the runs, without its start.
func cpuTime(b *testing.B, binary string, runs []bench.Options) time.Duration {
	p := rig.StartBinary(b, binary, "", rig.Embedded)
	defer p.Stop()
	before := usageOf(b, p)
	for _, o := range runs {
		o.URL, o.Persistent, o.Receipts, o.Ack, o.Timeout = "stomp://"+p.Address(0), true, 500, "client-individual", time.Minute
		o.Consumers = cmp.Or(o.Consumers, 4)
		if _, err := bench.Run(b.Context(), o); err != nil {
			b.Fatal(err)
		}
	}
	return usageOf(b, p).CPU - before.CPU
}

func usageOf(b *testing.B, p *rig.Process) peer.Usage {
	usage, err := peer.UsageOf(p.PID())
	if err != nil {
		b.Fatal(err)
	}
	return usage
}
