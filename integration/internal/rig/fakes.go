//go:build !integration

package rig

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Brokers are the backends that other programs share. RabbitMQ has no fake.
func Brokers() []Backend { return []Backend{Kafka} }

// Fleets are three gateways on each of the Brokers.
func Fleets() []Backend { return []Backend{Kafka.InFleet(3)} }

// KafkaAddress starts a kfake for one case.
func KafkaAddress(t testing.TB) string {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		t.Fatalf("starting kfake: %v", err)
	}
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func stopBrokers() {}
