//go:build linux

package main

import (
	"context"
	"path/filepath"

	"jmsgate/integration/internal/rabbitnode"
)

func installRabbitMQ(ctx context.Context, f folders) error { return rabbitnode.Install(ctx, f.root) }

// startRabbitMQ runs the broker with the STOMP plugin alone.
func startRabbitMQ(_ context.Context, in *instance) error {
	f := in.plan.folders
	env, err := rabbitnode.Environment(f.root, in.dir, f.setUp("rabbitmq", "rabbitmq.conf"), f.setUp("rabbitmq", "enabled_plugins"))
	if err != nil {
		return err
	}
	env, bin := append(env, "STOMP_PORT="+in.port), rabbitnode.Bin(f.root)
	if _, err := in.spawn(env, filepath.Join(bin, "epmd")); err != nil {
		return err
	}
	return in.spawnServer(env, filepath.Join(bin, "rabbitmq-server"))
}

// quorumIfPersistent asks for the one queue type that syncs before it confirms.
// SEND and SUBSCRIBE both declare the queue, so they must agree.
func quorumIfPersistent(w workload) []string {
	if !w.persistent {
		return nil
	}
	return []string{"--header", "x-queue-type:quorum", "--subscribe-header", "x-queue-type:quorum"}
}
