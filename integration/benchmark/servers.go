//go:build linux

package main

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"jmsgate/integration/internal/peer"
)

type role int

const (
	subject  role = iota
	opponent      // the targets are set against the best of these
	limit         // it shows a ceiling, and is measured only where a cell needs explaining
)

// server is one column of figures.
type server struct {
	name, title string
	role        role
	jvm         bool
	sync        string // what a receipt for a persistent message stands for
	backlog     int    // the most that it stores and delivers within a minute or so
	backend     string // the server that shows the ceiling of its Kafka or RabbitMQ

	install func(context.Context) error
	start   func(context.Context, *instance) error
	skips   func(workload) bool
	anewFor string                       // a feature that needs a set-up of its own
	args    func(workload) []string      // for jmsgate bench
	native  func(*instance) nativeClient // puts on the load in place of jmsgate bench
}

// servers end with the limits, by when it is known which cells need them.
var servers = []server{
	{
		name: "jmsgate", title: "jmsgate, embedded", start: startJmsgate, backlog: 10e6,
		sync: "embedded store, synced before the receipt",
	},
	{
		name: "jmsgate-kafka", title: "jmsgate on Kafka", jvm: true, start: startJmsgateOnKafka, backlog: 10e6, backend: "franz-go",
		sync: kafkaSync, skips: isBare,
	},
	{
		name: "jmsgate-rabbitmq", title: "jmsgate on RabbitMQ", install: peer.RabbitMQ.Install, start: startJmsgateOnRabbitMQ,
		backlog: 300e3, backend: "amqp091", sync: quorumSync, skips: isBare,
	},
	{
		name: "classic", title: "ActiveMQ Classic", role: opponent, jvm: true, install: peer.Classic.Install, start: startClassic, backlog: 200e3,
		skips: lacks(webSocket, redelivery), anewFor: priorities,
		sync: "KahaDB, `journalDiskSyncStrategy=always`; by default it delivers while it stores, " +
			"and may skip the write of a message that is acknowledged first",
	},
	{
		name: "artemis", title: "Artemis", role: opponent, jvm: true, install: peer.Artemis.Install, start: startPeer(peer.Artemis), backlog: 1e6,
		sync:  "journal, `journal-datasync=true`",
		skips: lacks(temporaryQueues, browsing, redelivery),
	},
	{
		name: "rabbitmq", title: "RabbitMQ", role: opponent, install: peer.RabbitMQ.Install, backlog: 300e3,
		start: startPeer(peer.RabbitMQ, "stomp.max_frame_size = 16777216"), // its default is 4 MiB
		sync: "quorum queues, synced before the receipt, and classic queues for what is not persistent; " +
			"it has two priorities, and its transactions are not atomic",
		skips: lacks(selectors, groups, browsing, delays),
		args:  quorumIfPersistent,
	},
	{
		name: "relay", title: "Relay", role: limit, start: startPeer(relayBroker),
		sync:  "none: it only copies frames, to show the ceiling that the client and loopback set",
		skips: lacks(amqp10, selectors, groups, browsing, wildcards, destinations, delays, redelivery, backlogs),
	},
	{
		name: "franz-go", title: "franz-go on Kafka", role: limit, jvm: true, start: startKafka,
		sync: kafkaSync, skips: hasNoNativeForm, native: func(in *instance) nativeClient { return franzGo(in.broker) },
	},
	{
		name: "amqp091", title: "amqp091-go on RabbitMQ", role: limit, install: peer.RabbitMQ.Install, start: startAMQP,
		sync: quorumSync, skips: hasNoNativeForm, native: func(in *instance) nativeClient { return amqp091(in.broker) },
	},
}

const (
	kafkaSync  = "`acks=all` and idempotent, on one node, which confirms without an fsync"
	quorumSync = "a quorum queue, synced before the confirm"
)

func lacks(features ...string) func(workload) bool {
	return func(w workload) bool { return slices.Contains(features, w.feature) }
}

func isBare(w workload) bool { return w.bare }

func hasNoNativeForm(w workload) bool { return !w.stores() }

func (s server) String() string { return s.name }

func (s server) runs(w workload) bool { return s.skips == nil || !s.skips(w) }

func startPeer(broker peer.Broker, settings ...string) func(context.Context, *instance) error {
	return func(ctx context.Context, in *instance) error { return in.run(ctx, broker, settings...) }
}

// startClassic turns on what it has off by default. Priorities would slow the other rows.
func startClassic(ctx context.Context, in *instance) error {
	return in.run(ctx, peer.Classic, "schedulerSupport=true", "policy.maxBrowsePageSize="+strconv.Itoa(browseDepth),
		"policy.prioritizedMessages="+strconv.FormatBool(in.first.feature == priorities))
}

func startJmsgate(ctx context.Context, in *instance) error { return serve(ctx, in, "{type: embedded}") }

// serve starts jmsgate on one backend, given as in a config.
func serve(ctx context.Context, in *instance, backend string) error {
	var settings []string
	if in.plan.profile {
		settings = []string{"--profile", filepath.Join(in.plan.logs, in.server.name+"."+in.first.name+".prof")}
	}
	return in.run(ctx, peer.Jmsgate(in.plan.jmsgate, backend), settings...)
}

// quorumIfPersistent asks for the one queue type that syncs before it confirms.
// SEND and SUBSCRIBE both declare the queue, so they must agree.
func quorumIfPersistent(w workload) []string {
	if w.bare || w.scheme == peer.AMQP {
		return nil
	}
	return []string{"--header", "x-queue-type:quorum", "--subscribe-header", "x-queue-type:quorum"}
}
