//go:build linux

package peer

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jmsgate/integration/internal/rabbitnode"
)

// RabbitMQ has its defaults and its STOMP plugin. A setting is a line of rabbitmq.conf.
var RabbitMQ = Broker{Name: "rabbitmq", install: rabbitnode.Install, Launch: launchRabbitMQ}

func launchRabbitMQ(_ context.Context, n *Node) error {
	plugins := "[rabbitmq_stomp]."
	if slices.Contains(n.Schemes, WebSocket) {
		plugins = "[rabbitmq_stomp,rabbitmq_web_stomp]."
	}
	env, err := rabbitnode.Environment(n.root, n.dir, n.Path("rabbitmq.conf"), n.Path("plugins"))
	err = errors.Join(err,
		os.WriteFile(n.Path("plugins"), []byte(plugins), 0o600),
		os.WriteFile(n.Path("rabbitmq.conf"), []byte(strings.Join(rabbitSettings(n), "\n")+"\n"), 0o600))
	if err != nil {
		return err
	}
	bin := rabbitnode.Bin(n.root)
	if _, err := n.spawn(env, filepath.Join(bin, "epmd")); err != nil {
		return err
	}
	return n.SpawnServer(env, filepath.Join(bin, "rabbitmq-server"))
}

func rabbitSettings(n *Node) []string {
	settings := []string{
		"distribution.listener.interface = 127.0.0.1",
		"stomp.listeners.tcp.1 = " + n.Address(STOMP),
		"stomp.default_user = guest", // for a CONNECT without a login
		"stomp.default_pass = guest",
	}
	if address := n.Address(AMQP); address != "" {
		settings = append(settings, "listeners.tcp.1 = "+address)
	} else {
		settings = append(settings, "listeners.tcp = none")
	}
	if address := n.Address(TLS); address != "" {
		settings = append(settings, "stomp.listeners.ssl.1 = "+address, "ssl_options.verify = verify_none",
			"ssl_options.certfile = "+n.CertFile, "ssl_options.keyfile = "+n.KeyFile)
	}
	if host, port, err := net.SplitHostPort(n.Address(WebSocket)); err == nil {
		settings = append(settings, "web_stomp.tcp.ip = "+host, "web_stomp.tcp.port = "+port)
	}
	return append(settings, n.Settings...)
}
