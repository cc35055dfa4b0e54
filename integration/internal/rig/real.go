//go:build integration

package rig

import (
	"context"
	"fmt"
	"log"
	"sync"
	"testing"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
)

// Brokers are the backends that other programs share.
func Brokers() []Backend { return []Backend{Kafka, RabbitMQ} }

// cheapBrokers are the Brokers for cases that see them only through a gateway.
func cheapBrokers() []Backend { return []Backend{Kafka, reusedRabbitMQ} }

// KafkaAddress is that of the broker that the package's cases share.
func KafkaAddress(t testing.TB) string {
	t.Helper()
	return sharedKafka.get(t, func() (*kafkanode.Node, error) {
		return kafkanode.Find(context.Background(), kafkanode.Options{})
	}).Address
}

// RabbitMQ gives each gateway a virtual host.
var RabbitMQ = rabbitMQBackend(func(t testing.TB) string { return RabbitMQHost(t).URL })

// RabbitMQAt is RabbitMQ at a URL that the case knows.
func RabbitMQAt(url string) Backend {
	return rabbitMQBackend(func(testing.TB) string { return url })
}

func rabbitMQBackend(locate func(testing.TB) string) Backend {
	return Backend{Name: "rabbitmq", LargestBody: 16 << 20, Provide: func(t testing.TB, unique string) string {
		return fmt.Sprintf("{type: rabbitmq, url: %q, prefix: %s}", locate(t), prefixOf(unique))
	}}
}

// RabbitMQHost is an empty virtual host on the broker that the package's cases share.
func RabbitMQHost(t testing.TB) *rabbitnode.VHost {
	t.Helper()
	return sharedRabbitMQ.get(t, func() (*rabbitnode.Node, error) {
		return rabbitnode.Find(context.Background(), rabbitnode.Options{})
	}).VHost(t)
}

var (
	sharedKafka    sharedNode[*kafkanode.Node]
	sharedRabbitMQ sharedNode[*rabbitnode.Node]
)

// sharedNode is found or started by the first case that needs it.
type sharedNode[N interface{ Stop() error }] struct {
	once  sync.Once
	node  N
	err   error
	found bool
}

func (s *sharedNode[N]) get(t testing.TB, find func() (N, error)) N {
	t.Helper()
	s.once.Do(func() {
		s.node, s.err = find()
		s.found = s.err == nil
	})
	if s.err != nil {
		t.Fatalf("no broker: %v", s.err)
	}
	return s.node
}

func (s *sharedNode[N]) stop() {
	if !s.found {
		return
	}
	if err := s.node.Stop(); err != nil {
		log.Printf("stopping a broker: %v", err)
	}
}

func stopBrokers() {
	spareHosts.remove()
	sharedKafka.stop()
	sharedRabbitMQ.stop()
}
