//go:build integration && linux

package fleet

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/rig"
)

var (
	rounds   = flag.Int("rounds", 3, "rounds of each measurement")
	share    = flag.Float64("share", 1, "scales the number of messages")
	bodySize = flag.Int("size", bench.DefaultBodySize, "bytes of a body")
)

// messagesFor gives as many as take a few seconds.
func messagesFor(g *rig.Gateway) int64 {
	return int64(*share * map[string]float64{"kafka": 1_000_000, "rabbitmq": 80_000}[g.Backend.Name])
}

const heading = `
| Backend | Workload | On the owner | On another gateway | Ratio | CPU a message, on the owner | On another: the owner's + the other's |
|---|---|---:|---:|---:|---:|---:|
`

// BenchmarkConsumers prints the rate of a consumer on a queue's owner, and of one on
// another gateway, as medians of alternating rounds. Give it -benchtime 1x.
func BenchmarkConsumers(b *testing.B) {
	binary, table := rig.Build(b), heading
	for _, backend := range rig.Brokers() {
		b.Run(backend.Name, func(b *testing.B) {
			owner := rig.StartBinary(b, binary, listeners, backend.InFleet(1))
			r := race{b: b, owner: owner, other: owner.Twin()}
			r.live(r.other.Gateway) // warms the broker up
			table += r.compare("live", r.live) + r.compare("a backlog", r.backlog)
		})
	}
	fmt.Println(table)
}

type race struct {
	b            *testing.B
	owner, other *rig.Process
	queues       int
}

// sample has messages a second, and the microseconds of CPU that each gateway spent on one.
type sample struct{ rate, owner, other float64 }

func (r *race) compare(workload string, measure func(at *rig.Gateway) sample) (row string) {
	var nears, fars []sample
	for range *rounds {
		nears, fars = append(nears, measure(r.owner.Gateway)), append(fars, measure(r.other.Gateway))
	}
	r.b.Logf("%s: %.1f on the owner, %.1f on another", workload, nears, fars)
	near, far := median(nears), median(fars)
	return fmt.Sprintf("| %s | %s | %.0f/s | %.0f/s | %.2f | %.1f µs | %.1f + %.1f µs |\n",
		r.owner.Backend.Name, workload, near.rate, far.rate, far.rate/near.rate, near.owner, far.owner, far.other)
}

func median(samples []sample) sample {
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.rate, b.rate) })[len(samples)/2]
}

func (r *race) cpuMicros(p *rig.Process) float64 {
	const microsPerTick = 10_000
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID()))
	must(r.b, err)
	var user, system float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
	must(r.b, err)
	return (user + system) * microsPerTick
}

// start leaves the load's consumer alone on a new queue of the owner's, which is paused.
func (r *race) start(at *rig.Gateway, load bench.Options) (o operator, queue string, await func() (bench.Result, error)) {
	r.queues++
	o, queue = operate(r.b, r.owner.Gateway), r.owner.Queue(fmt.Sprint("q", r.queues))
	first := own(r.owner.Gateway, queue)
	o.do(api.Pause, queue)
	load.Destination, load.Receipts, load.BodySize = queue, 2000, *bodySize
	await = startLoad(r.b.Context(), at, load)
	eventually(r.b, "the consumer is attached", func() bool { return o.counts(queue).Depth > 0 })
	first.Disconnect()
	return o, queue, await
}

// resume measures from then until the load has ended.
func (r *race) resume(o operator, queue string, await func() (bench.Result, error)) sample {
	o.do(api.Resume, queue)
	began, owner, other := time.Now(), r.cpuMicros(r.owner), r.cpuMicros(r.other)
	result, err := await()
	must(r.b, err)
	count := float64(result.Messages)
	return sample{count / time.Since(began).Seconds(), (r.cpuMicros(r.owner) - owner) / count, (r.cpuMicros(r.other) - other) / count}
}

// live has the producer on the consumer's gateway, no more than a window ahead.
func (r *race) live(at *rig.Gateway) sample {
	return r.resume(r.start(at, bench.Options{Count: messagesFor(at)}))
}

func (r *race) backlog(at *rig.Gateway) sample {
	count := messagesFor(at)
	o, queue, await := r.start(at, bench.Options{Count: count, Window: int(count)})
	eventually(r.b, "the backlog is stored", func() bool { return o.counts(queue).Sent == count })
	return r.resume(o, queue, await)
}
