//go:build !integration

package rig

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Brokers are the backends that other programs share. RabbitMQ has no fake.
func Brokers() []Backend { return []Backend{Kafka} }

func cheapBrokers() []Backend { return Brokers() }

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
