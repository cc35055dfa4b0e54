package bench_test

import (
	"cmp"
	"testing"
	"time"

	"jmsgate/gateway/bench"
	"jmsgate/gateway/gatewaytest"
)

func TestEachFeatureRunsOnAGateway(t *testing.T) {
	const count = 300
	g := gatewaytest.Start(t)
	for _, c := range []struct {
		name       string
		options    bench.Options
		deliveries int64
	}{
		{"properties", bench.Options{Properties: 50, Compressible: true}, count},
		{"like", bench.Options{Selectors: true, Match: "like"}, count},
		{"range", bench.Options{Selectors: true, Match: "range"}, count},
		{"destinations", bench.Options{Destinations: 25}, count},
		{"durable", bench.Options{Destination: "/topic/a", Durable: true}, 12 * count},
		{"priorities", bench.Options{Priorities: true}, count},
		{"delay", bench.Options{Delay: 20 * time.Millisecond}, count},
		{"nack", bench.Options{Nack: true, Ack: "client-individual"}, count},
		{"amqp", bench.Options{URL: g.AMQP.String()}, count},
		{"fill", bench.Options{Only: "send"}, 0},
		{"drain", bench.Options{Only: "receive"}, count},
	} {
		o := c.options
		o.URL, o.Count, o.Producers, o.Consumers, o.Receipts, o.Persistent = cmp.Or(o.URL, g.STOMP.String()), count, 2, 12, 50, true
		result, err := bench.Run(t.Context(), o)
		if err != nil || result.Messages != count || result.Deliveries != c.deliveries || result.Leftovers != 0 {
			t.Errorf("%s: got %+v, %v", c.name, result, err)
		}
	}
}
