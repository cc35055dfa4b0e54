package admin

import (
	"cmp"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
)

// maxLabelled bounds the destinations and subscriptions that have series of their own.
const maxLabelled = 250

// metrics are those of this gateway alone, and name only what the user may see.
func (c *call) metrics() error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(scrape{c}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(c.out, c.request)
	return nil
}

type scrape struct{ *call }

// Describe says nothing, which lets Collect name its metrics as it goes.
func (scrape) Describe(chan<- *prometheus.Desc) {}

func (s scrape) Collect(out chan<- prometheus.Metric) {
	rows := s.visible(s.broker.Destinations(s.ctx, semantics.Destination{}))
	all := series{out: out}
	all.with("version", s.Version).gauge("build_info", "The release.", 1)
	for _, backend := range s.broker.Backends(s.ctx) {
		all.with("backend", backend.Name).ofBackend(backend, rows)
	}
	labelled, now := worthLabels(rows), now()
	all.gauge("unlabelled_destinations", "Destinations and subscriptions that have no series of their own.", int64(len(rows)-len(labelled)))
	for _, row := range labelled {
		all.with("backend", row.Backend, "destination", row.Destination.String(), "subscription", row.Subscription, "client_id", row.ClientID).ofDestination(row, now)
	}
	for _, status := range s.Bridges.Status() {
		all.with("bridge", status.Name).ofBridge(status)
	}
	protocols := map[string]int64{"stomp": 0, "amqp": 0}
	for _, connection := range s.broker.Connections() {
		protocols[connection.Protocol]++
	}
	for protocol, count := range protocols {
		all.with("protocol", protocol).gauge("connections", "Clients that are connected.", count)
	}
	for _, member := range s.members()[1:] {
		all.with("member", member.Name).gauge("fleet_member_up", "1 if this gateway hears from that one.", flag(member.Reachable))
	}
}

// worthLabels picks those with an alert, then the deepest, then the busiest. Temporary ones would bring new labels for ever.
func worthLabels(rows []semantics.DestinationView) (picked []*semantics.DestinationView) {
	for i := range rows {
		if !rows[i].Destination.Kind.IsTemporary() {
			picked = append(picked, &rows[i])
		}
	}
	slices.SortStableFunc(picked, func(a, b *semantics.DestinationView) int {
		return cmp.Or(cmp.Compare(flag(b.Alert), flag(a.Alert)), cmp.Compare(b.Depth, a.Depth), cmp.Compare(b.Sent, a.Sent))
	})
	return picked[:min(len(picked), maxLabelled)]
}

func (s series) ofBackend(b semantics.BackendView, rows []semantics.DestinationView) {
	var sum api.Counts
	var deadLetters, alerts int64
	now := now()
	for i := range rows {
		if row := &rows[i]; row.Backend == b.Name {
			sum.Add(countsOf(row, now))
			deadLetters += row.Depth * flag(row.HoldsDeadLetters)
			alerts += flag(row.Alert)
		}
	}
	s.gauge("backend_up", "1 if the backend answers.", flag(b.Failure == nil))
	s.gauge("backend_dead_letters", "Messages in dead-letter queues.", deadLetters)
	s.gauge("backend_backlog_alerts", "Destinations and subscriptions that have reached alert_backlog.", alerts)
	s.counter("backend_failed_batches_total", "Writes that were refused, or had an unknown outcome.", b.FailedBatches)
	s.counter("backend_lost_total", "Records that the backend's retention removed before they were consumed.", b.Lost)
	s.ofMessages("backend_", sum, b.Counters)
	s.out <- prometheus.MustNewConstHistogram(s.describe("confirm_seconds", "Time that a batch of sends takes to be stored."),
		b.Confirms.Count, b.Confirms.Sum.Seconds(), b.Confirms.AtMost)
}

func (s series) ofDestination(row *semantics.DestinationView, now int64) {
	s.ofMessages("destination_", countsOf(row, now), row.Counters)
	s.gauge("destination_paused", "1 while it is paused.", flag(row.Paused))
	s.gauge("destination_backlog_alert", "1 while its depth has reached alert_backlog.", flag(row.Alert))
}

func (s series) ofMessages(prefix string, state api.Counts, counters semantics.Counters) {
	s.gauge(prefix+"depth", "Messages that are not acknowledged.", state.Depth)
	s.gauge(prefix+"in_flight", "Messages that consumers hold.", state.InFlight)
	s.gauge(prefix+"delayed", "Messages that are not yet due.", state.Delayed)
	s.gauge(prefix+"consumers", "Consumers that are attached.", state.Consumers)
	s.gauge(prefix+"oldest_age_seconds", "How long the first message has waited.", state.OldestAge/1000)
	s.counter(prefix+"sent_total", "Messages that were stored or published.", counters.Sent)
	s.counter(prefix+"delivered_total", "Deliveries, with repeated ones.", counters.Delivered)
	s.counter(prefix+"acknowledged_total", "Messages that consumers finished.", counters.Acknowledged)
	s.counter(prefix+"redelivered_total", "Deliveries after a message's first.", counters.Redelivered)
	s.counter(prefix+"dead_lettered_total", "Messages that went to a dead-letter queue.", counters.DeadLetters)
	s.counter(prefix+"expired_total", "Messages that expired.", counters.Expired)
}

func (s series) ofBridge(status bridge.Status) {
	for _, state := range []bridge.State{bridge.Standby, bridge.Connecting, bridge.Running, bridge.Waiting, bridge.Interrupted} {
		s.with("state", string(state)).gauge("bridge_state", "1 for the state that the bridge is in.", flag(status.State == state))
	}
	s.counter("bridge_moved_total", "Messages that the target confirmed.", status.Moved)
	s.counter("bridge_dead_lettered_total", "Messages that the target refused for good.", status.DeadLettered)
}
