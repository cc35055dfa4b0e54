package bench

import "time"

// Result is what a run measured. The time runs from the first send until every
// message was delivered and, where receipts were asked for, confirmed.
type Result struct {
	Server                string  `json:"server"`
	Protocol              string  `json:"protocol"` // such as STOMP 1.2
	Messages              int64   `json:"messages"`
	Deliveries            int64   `json:"deliveries"`
	Leftovers             int64   `json:"leftovers"` // messages of an earlier run, which were discarded
	Seconds               float64 `json:"seconds"`
	MessagesPerSecond     float64 `json:"messages_per_second"`
	DeliveriesPerSecond   float64 `json:"deliveries_per_second"`
	MegabytesPerSecond    float64 `json:"megabytes_per_second"` // of bodies sent
	TransactionsPerSecond float64 `json:"transactions_per_second,omitempty"`
	Latency               Latency `json:"latency_ms"`
}

// Latency gives the milliseconds from send to delivery, to within 1%. Without a
// fixed rate it mostly shows how long the window takes to pass.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p99.9"`
	Max  float64 `json:"max"`
}

// result may be called once the consumers have stopped.
func (r *run) result(messages int64, elapsed time.Duration) Result {
	var latencies histogram
	var leftovers int64
	for _, c := range r.consumers {
		latencies.merge(&c.latencies)
		leftovers += c.leftovers
	}
	result := r.summarize(messages, &latencies, elapsed)
	result.Leftovers = leftovers
	if r.Only != "" { // the stamps are of another clock
		result.Latency = Latency{}
	}
	return result
}

func (r *run) summarize(messages int64, latencies *histogram, elapsed time.Duration) Result {
	seconds := max(elapsed, 1).Seconds()
	result := Result{
		Server:              string(r.server),
		Protocol:            r.protocol,
		Messages:            messages,
		Deliveries:          latencies.total,
		Seconds:             seconds,
		MessagesPerSecond:   float64(messages) / seconds,
		DeliveriesPerSecond: float64(latencies.total) / seconds,
		MegabytesPerSecond:  float64(messages) * float64(r.BodySize) / 1e6 / seconds,
		Latency: Latency{
			P50:  milliseconds(latencies.quantile(0.5)),
			P90:  milliseconds(latencies.quantile(0.9)),
			P99:  milliseconds(latencies.quantile(0.99)),
			P999: milliseconds(latencies.quantile(0.999)),
			Max:  milliseconds(latencies.longest),
		},
	}
	if r.Transaction > 0 {
		result.TransactionsPerSecond = result.MessagesPerSecond / float64(r.Transaction)
	}
	return result
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
