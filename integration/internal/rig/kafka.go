package rig

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Kafka is kfake or, under the build tag integration, a real broker.
var Kafka = kafkaBackend(KafkaAddress)

// KafkaAt is Kafka at an address that the case knows.
func KafkaAt(address string) Backend {
	return kafkaBackend(func(testing.TB) string { return address })
}

func kafkaBackend(locate func(testing.TB) string) Backend {
	return Backend{Name: "kafka", LargestBody: 64 << 20, Provide: func(t testing.TB, unique string) string {
		address := locate(t)
		t.Cleanup(func() {
			if err := deleteTopics(address, unique); err != nil {
				t.Errorf("cleaning up Kafka: %v", err)
			}
		})
		return fmt.Sprintf("{type: kafka, brokers: [%q], prefix: %s}", address, prefixOf(unique))
	}}
}

func deleteTopics(address, word string) error {
	ctx, cancel := context.WithTimeout(context.Background(), defaultPatience)
	defer cancel()
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(address))
	if err != nil {
		return err
	}
	defer admin.Close()
	topics, err := admin.ListTopics(ctx)
	if err != nil {
		return err
	}
	_, err = admin.DeleteTopics(ctx, slices.DeleteFunc(topics.Names(), func(name string) bool { return !strings.Contains(name, word) })...)
	return err
}
