//go:build integration

package brokers

import (
	"testing"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
)

func startKafka(t *testing.T, options kafkanode.Options) *kafkanode.Node {
	node, err := kafkanode.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	return node
}

func startImpatientRabbitMQ(t *testing.T) *rabbitnode.Node {
	node, err := rabbitnode.Start(t.Context(), rabbitnode.Options{Settings: []string{"consumer_timeout = 3000"}, TickMillis: 500})
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	return node
}
