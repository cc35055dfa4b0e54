package operations

import (
	"flag"
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

var (
	queueCount   = flag.Int("queues", 10_000, "the queues of BenchmarkCrowd")
	messageCount = flag.Int("messages", 1_000_000, "the messages of BenchmarkCrowd, and ten times its delayed ones")
)

// BenchmarkCrowd times the list of destinations, and then some actions on the one deep queue.
func BenchmarkCrowd(b *testing.B) {
	for _, backend := range rig.Backends() {
		b.Run(backend.Name, func(b *testing.B) {
			g := rig.Start(b, listeners, backend)
			g.Patience = 10 * time.Minute
			c, deep, body := g.Connect(), g.Queue("deep"), strings.Repeat("x", 100)
			for n := range *queueCount {
				c.Post(g.Queue(strconv.Itoa(n)), body)
			}
			for n := range *messageCount {
				if c.Post(deep, body); n%10 == 0 {
					c.Post(deep, body, inAnHour)
				}
			}
			c.Sync()
			client := &api.Client{URL: "http://" + g.Address(1)}
			times := map[string]time.Duration{}
			timed := func(name string, do func() error) {
				start := time.Now()
				if err := do(); err != nil {
					b.Fatal(err)
				}
				times[name] = time.Since(start)
			}
			list := func() error { return client.Do(b.Context(), api.ListDestinations, api.Query{}) }
			work := func(route api.Route, q api.Query) func() error {
				return func() error {
					_, err := client.Work(b.Context(), route, q, nil, nil)
					return err
				}
			}
			timed("first-list", list)
			for b.Loop() {
				timed("list", list)
			}
			timed("browse", func() error { return client.Do(b.Context(), api.Browse, api.Query{Destination: deep}) })
			timed("count", work(api.Purge, api.Query{Destination: deep, DryRun: true}))
			timed("redrive", work(api.Redrive, api.Query{Destination: deep, To: g.Queue("other")}))
			timed("purge", work(api.Purge, api.Query{Destination: g.Queue("other")}))
			timed("list-delayed", func() error { return client.Do(b.Context(), api.ListDelayed, api.Query{}) })
			timed("cancel", work(api.CancelDelayed, api.Query{}))
			for name, took := range times {
				b.ReportMetric(float64(took.Milliseconds()), name+"-ms")
			}
		})
	}
}
