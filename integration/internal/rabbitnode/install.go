//go:build linux

package rabbitnode

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"jmsgate/integration/internal/conda"
	"jmsgate/integration/internal/loopback"
)

const version = "4.2.5"

// Bin is the folder of RabbitMQ's programs, given the root of the repository.
func Bin(root string) string {
	return filepath.Join(root, ".cache", "peers", "rabbitmq-"+version, "bin")
}

// Install fetches RabbitMQ, unless it is there.
func Install(ctx context.Context, root string) error {
	return conda.Install(ctx, filepath.Dir(Bin(root)), "rabbitmq-server="+version)
}

// Environment keeps a node's files in dir and its sockets on loopback. The caller
// runs epmd in it first: the one that Erlang would start listens on every interface,
// and stays behind as a daemon.
func Environment(root, dir, configFile, pluginsFile string) ([]string, error) {
	addresses, err := loopback.Addresses(2)
	if err != nil {
		return nil, err
	}
	return []string{
		"PATH=" + Bin(root) + ":" + os.Getenv("PATH"),
		"HOME=" + dir, // for the Erlang cookie
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT=" + loopback.Port(addresses[0]),
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"ERL_CRASH_DUMP_SECONDS=0",
		"RABBITMQ_NODENAME=rabbit@localhost",
		"RABBITMQ_DIST_PORT=" + loopback.Port(addresses[1]),
		"RABBITMQ_CONFIG_FILE=" + configFile,
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + pluginsFile,
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"),
		"RABBITMQ_LOG_BASE=" + filepath.Join(dir, "log"),
		"RABBITMQ_LOGS=-",
		// The syslog client opens a UDP socket even when nothing logs through it.
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-syslog protocol {rfc3164,udp,[{ip,{127,0,0,1}}]}",
		"RUNNING_UNDER_SYSTEMD=true", // makes the script exec the VM, so that its process id is the broker's
	}, nil
}

func repositoryRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("not inside the repository"), err)
}
