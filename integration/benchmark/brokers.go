//go:build linux

package main

import (
	"context"
	"fmt"
	"os"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
)

func startKafka(ctx context.Context, in *instance) error {
	dir, err := os.MkdirTemp(in.plan.logs, "kafka-")
	if err != nil {
		return err
	}
	in.onStop(func() error { return os.RemoveAll(dir) })
	node, err := kafkanode.Start(ctx, kafkanode.Options{Settings: []string{"log.dirs=" + dir}})
	if err != nil {
		return err
	}
	in.onStop(node.Stop)
	in.broker, in.details = node.Address, "Kafka "+kafkanode.Version
	return nil
}

func startJmsgateOnKafka(ctx context.Context, in *instance) error {
	if err := startKafka(ctx, in); err != nil {
		return err
	}
	return serve(ctx, in, fmt.Sprintf("{type: kafka, brokers: %q}", in.broker))
}

func startAMQP(ctx context.Context, in *instance) error {
	node, err := rabbitnode.Start(ctx, rabbitnode.Options{})
	if err != nil {
		return err
	}
	in.onStop(node.Stop)
	in.broker, in.details = node.URL, "the RabbitMQ above, with its management plugin in place of STOMP"
	return nil
}

func startJmsgateOnRabbitMQ(ctx context.Context, in *instance) error {
	if err := startAMQP(ctx, in); err != nil {
		return err
	}
	return serve(ctx, in, fmt.Sprintf("{type: rabbitmq, url: %q}", in.broker))
}
