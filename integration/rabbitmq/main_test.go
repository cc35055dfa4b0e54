//go:build integration && linux

// Package rabbitmq_test tests the RabbitMQ adapter on a real broker.
package rabbitmq_test

import (
	"context"
	"log"
	"log/slog"
	"testing"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/rabbitmq"
	"jmsgate/integration/internal/rabbitnode"
	"jmsgate/semantics"
)

// node is shared by the tests that leave the broker as it is.
var node *rabbitnode.Node

func TestMain(m *testing.M) {
	var err error
	if node, err = rabbitnode.Find(context.Background(), rabbitnode.Options{}); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := node.Stop(); err != nil {
		log.Fatal(err)
	}
}

func options(t testing.TB, urls ...string) rabbitmq.Options {
	return rabbitmq.Options{URLs: urls, Create: true, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func opener(o rabbitmq.Options) func() (semantics.Backend, error) {
	return func() (semantics.Backend, error) { return rabbitmq.Open(o) }
}

func newRig(t testing.TB, urls ...string) *adaptertest.Rig {
	return adaptertest.NewRig(t, opener(options(t, urls...)))
}

func TestConformance(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) func() (semantics.Backend, error) {
		return opener(options(t, node.VHost(t).URL))
	})
}
