//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"jmsgate/integration/internal/peer"
)

type role int

const (
	subject   role = iota
	opponent       // the targets are set against the best of these
	reference      // shown, but no fair opponent; measured once, to save time
	onBroker       // jmsgate on Kafka or RabbitMQ, or that broker with its own client; in a table of their own
)

// server is one column of the table.
type server struct {
	name, title string
	role        role
	jvm         bool
	sync        string // what a receipt for a persistent message stands for

	install func(context.Context) error
	start   func(context.Context, *instance) error
	skips   func(workload) bool
	args    func(workload) []string      // for jmsgate bench
	native  func(*instance) nativeClient // puts on the load in place of jmsgate bench
}

var servers = []server{
	{
		name: "jmsgate", title: "jmsgate", role: subject, start: startJmsgate,
		sync: "embedded store, synced before the receipt",
	},
	{
		name: "classic", title: "ActiveMQ Classic", role: opponent, jvm: true, install: peer.Classic.Install,
		// By default it shows a browser only 400 messages.
		start: startPeer(peer.Classic, "policy.maxBrowsePageSize="+strconv.Itoa(browseDepth)),
		skips: lacks(webSocket),
		sync: "KahaDB, `journalDiskSyncStrategy=always`; by default it delivers while it stores, " +
			"and may skip the write of a message that is acknowledged first",
	},
	{
		name: "artemis", title: "Artemis", role: opponent, jvm: true, install: peer.Artemis.Install, start: startPeer(peer.Artemis),
		sync:  "journal, `journal-datasync=true`",
		skips: lacks(temporaryQueues, browsing),
	},
	{
		name: "rabbitmq", title: "RabbitMQ", role: opponent, install: peer.RabbitMQ.Install, start: startPeer(peer.RabbitMQ),
		sync:  "quorum queues in the persistent rows, synced before the receipt; classic queues in the others; its transactions are not atomic",
		skips: lacks(selectors, groups, browsing),
		args:  quorumIfPersistent,
	},
	{
		name: "rabbitmq-nosync", title: "RabbitMQ, no sync", role: reference, install: peer.RabbitMQ.Install, start: startPeer(peer.RabbitMQ),
		sync:  "classic queues, which confirm without a sync; not counted as a peer",
		skips: func(w workload) bool { return !w.persistent || w.feature != "" },
	},
	{
		name: "relay", title: "Relay", role: reference, start: startPeer(relayBroker),
		sync:  "none: it only copies frames, to show the ceiling that the client and loopback set",
		skips: lacks(selectors, transactions, groups, browsing, wildcards),
	},
	{
		name: "jmsgate-kafka", title: "jmsgate on Kafka", role: onBroker, jvm: true, start: startJmsgateOnKafka,
		sync: kafkaSync, skips: notInBrokerTable,
	},
	{
		name: "franz-go", title: "franz-go on Kafka", role: onBroker, jvm: true, start: startKafka,
		sync: kafkaSync, skips: notPersistent, native: func(in *instance) nativeClient { return franzGo(in.broker) },
	},
	{
		name: "jmsgate-rabbitmq", title: "jmsgate on RabbitMQ", role: onBroker, install: peer.RabbitMQ.Install, start: startJmsgateOnRabbitMQ,
		sync: quorumSync, skips: notInBrokerTable,
	},
	{
		name: "amqp091", title: "amqp091-go on RabbitMQ", role: onBroker, install: peer.RabbitMQ.Install, start: startAMQP,
		sync: quorumSync, skips: notPersistent, native: func(in *instance) nativeClient { return amqp091(in.broker) },
	},
}

const (
	kafkaSync  = "`acks=all` and idempotent, on one node, which confirms without an fsync"
	quorumSync = "a quorum queue, synced before the confirm"
)

func lacks(features ...string) func(workload) bool {
	return func(w workload) bool { return slices.Contains(features, w.feature) }
}

func notPersistent(w workload) bool { return w.name != "persistent" }

func (s server) String() string { return s.name }

func (s server) runs(w workload) bool { return s.skips == nil || !s.skips(w) }

func startPeer(broker peer.Broker, settings ...string) func(context.Context, *instance) error {
	return func(ctx context.Context, in *instance) error { return in.run(ctx, broker, settings...) }
}

func startJmsgate(ctx context.Context, in *instance) error { return serve(ctx, in, "{type: embedded}") }

// serve starts jmsgate on one backend, given as in a config.
func serve(ctx context.Context, in *instance, backend string) error {
	return in.run(ctx, peer.Broker{Name: "jmsgate", Launch: func(_ context.Context, n *peer.Node) error {
		if err := os.WriteFile(n.Path("bridge.yaml"), []byte("backends: {bench: "+backend+"}\n"), 0o600); err != nil {
			return err
		}
		args := []string{"serve"}
		for _, scheme := range n.Schemes {
			args = append(args, "--listen", n.URL(scheme))
		}
		if slices.Contains(n.Schemes, peer.TLS) {
			args = append(args, "--cert", n.CertFile, "--key", n.KeyFile)
		}
		if in.plan.profile {
			args = append(args, "--profile", filepath.Join(in.plan.logs, in.server.name+".prof"))
		}
		return n.SpawnServer(nil, in.plan.jmsgate, args...)
	}})
}

// quorumIfPersistent asks for the one queue type that syncs before it confirms.
// SEND and SUBSCRIBE both declare the queue, so they must agree.
func quorumIfPersistent(w workload) []string {
	if !w.persistent {
		return nil
	}
	return []string{"--header", "x-queue-type:quorum", "--subscribe-header", "x-queue-type:quorum"}
}
