//go:build integration

package nemesis

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
	"jmsgate/integration/nemesis/history"
)

type node interface {
	Kill()
	Terminate()
	Restart(context.Context) error
	LogFile() string
}

// cluster is the backend of a fleet.
type cluster struct {
	nodes    []node
	promises history.Promises
	// whole returns nil when every replica is up to date.
	whole func(context.Context) error
	// entry is the backend in the config of one gateway.
	entry func(gateway int) string
}

func startKafka(w *world) cluster {
	var nodes kafkanode.Cluster
	var options []kafkanode.Options
	for i := range *nodesFlag {
		w.addBroker(func() string { return nodes[i].Upstreams[0] })
		options = append(options, kafkanode.Options{Proxies: []string{w.network.brokers[i].address}})
	}
	nodes, err := kafkanode.StartCluster(w.t.Context(), options...)
	must(w.t, err)
	return cluster{keep(w, nodes, nodes.Stop), history.Atomic, nodes.Whole, func(gateway int) string {
		return fmt.Sprintf("{type: kafka, brokers: [%s]}", w.brokersFor(gateway, "%q"))
	}}
}

func startRabbitMQ(w *world) cluster {
	nodes, err := rabbitnode.StartCluster(w.t.Context(), *nodesFlag)
	must(w.t, err)
	for _, n := range nodes {
		address, _ := url.Parse(n.URL) // the node has answered there
		w.addBroker(func() string { return address.Host })
	}
	return cluster{keep(w, nodes, nodes.Stop), history.Journalled, nodes.Whole, func(gateway int) string {
		return fmt.Sprintf("{type: rabbitmq, urls: [%s]}", w.brokersFor(gateway, "'amqp://guest:guest@%s/'"))
	}}
}

func (w *world) addBroker(address func() string) {
	w.network.brokers = append(w.network.brokers, newDoor(w.t, w.gateways, address))
}

// brokersFor lists the brokers' doors, with another first for each gateway.
func (w *world) brokersFor(gateway int, format string) string {
	var list []string
	first := gateway % len(w.network.brokers)
	for _, d := range slices.Concat(w.network.brokers[first:], w.network.brokers[:first]) {
		list = append(list, fmt.Sprintf(format, d.address))
	}
	return strings.Join(list, ", ")
}

// keep stops the nodes when the test ends, and puts their logs beside the gateways'.
func keep[N node](w *world, started []N, stop func() error) (nodes []node) {
	for _, n := range started {
		nodes = append(nodes, n)
	}
	w.t.Cleanup(func() {
		for i, n := range nodes {
			if log, err := os.ReadFile(n.LogFile()); err == nil {
				_ = os.WriteFile(filepath.Join(w.dir, fmt.Sprintf("broker-%d.log", i)), log, 0o600) // the nodes must still stop
			}
		}
		must(w.t, stop())
	})
	return nodes
}
