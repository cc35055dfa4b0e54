//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

const rabbitMQVersion = "4.2.5"

func rabbitMQHome(f folders) string { return f.installed("rabbitmq-" + rabbitMQVersion) }

func installRabbitMQ(ctx context.Context, f folders) error {
	return installConda(ctx, rabbitMQHome(f), "rabbitmq-server="+rabbitMQVersion)
}

// startRabbitMQ runs a private epmd. The one that Erlang would start listens on
// every interface, and stays behind as a daemon.
func startRabbitMQ(_ context.Context, in *instance) error {
	epmdPort, epmdErr := freePort()
	distributionPort, distributionErr := freePort()
	if err := errors.Join(epmdErr, distributionErr); err != nil {
		return err
	}
	bin := filepath.Join(rabbitMQHome(in.plan.folders), "bin")
	env := []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"),
		"HOME=" + in.dir, // for the Erlang cookie
		"STOMP_PORT=" + in.port,
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT=" + epmdPort,
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"ERL_CRASH_DUMP_SECONDS=0",
		"RABBITMQ_NODENAME=bench@localhost",
		"RABBITMQ_DIST_PORT=" + distributionPort,
		"RABBITMQ_CONFIG_FILE=" + in.plan.folders.setUp("rabbitmq", "rabbitmq.conf"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + in.plan.folders.setUp("rabbitmq", "enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + in.path("data"),
		"RABBITMQ_LOG_BASE=" + in.path("log"),
		"RABBITMQ_LOGS=-",
		// The syslog client opens a UDP socket even when nothing logs through it.
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-syslog protocol {rfc3164,udp,[{ip,{127,0,0,1}}]}",
		"RUNNING_UNDER_SYSTEMD=true", // makes the script exec the VM, whose memory we read
	}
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
