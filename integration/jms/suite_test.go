//go:build integration && linux

// Package jms runs the JUnit cases of the folder suite, and examples/jms-orders, with Apache Qpid JMS.
package jms

import (
	"flag"
	"fmt"
	"net"
	"testing"

	"jmsgate/integration/internal/rig"
	"jmsgate/integration/jms/internal/qpid"
	"jmsgate/internal/selfsigned"
)

var all = flag.Bool("all", false, "also run the parts that CI leaves out")

func TestMain(m *testing.M) { rig.Main(m) }

const suiteConfig = `
listeners:
  - stomp://127.0.0.1:%s
  - amqp://127.0.0.1:%s
  - {url: "amqps://127.0.0.1:%s", tls: {cert: %q, key: %q}}
users: [{name: shop, password: secret}]
limits: {max_message_size: 8MiB}
destinations:
  - {match: /queue/@.DeadLetterTest.*.undelayed, max_deliveries: 3, redelivery_delay: 0s}
  - {match: /queue/@.TransactionTest.*.undelayed, redelivery_delay: 0s}
  - {match: /queue/@.DeadLetterTest.>, max_deliveries: 3, redelivery_delay: 10ms}
  - {match: /topic/@.DeadLetterTest.>, max_deliveries: 3, redelivery_delay: 10ms}
  - {match: /queue/@.RefusalTest.>, max_backlog: 2}
`

func TestSuite(t *testing.T) {
	for _, client := range []qpid.Client{qpid.Jakarta, qpid.Javax} {
		t.Run(client.API, func(t *testing.T) {
			classPath := compile(t, client)
			backends := rig.Backends()
			if client == qpid.Javax && !*all {
				backends = []rig.Backend{rig.Embedded}
			}
			for _, backend := range backends {
				t.Run(backend.Name, func(t *testing.T) {
					for name, trace := range runSuite(t, classPath, startGateway(t, backend)) {
						t.Errorf("%s\n%s", name, trace)
					}
				})
			}
		})
	}
}

func startGateway(t *testing.T, backend rig.Backend) server {
	t.Helper()
	cert, key, err := selfsigned.Write(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	stomp, amqp, amqps := freePort(t), freePort(t), freePort(t)
	g := rig.StartProcess(t, fmt.Sprintf(suiteConfig, stomp, amqp, amqps, cert, key), backend)
	return server{
		settings: map[string]string{
			"url": "amqp://127.0.0.1:" + amqp, "tlsUrl": "amqps://127.0.0.1:" + amqps, "certificate": cert, "stompPort": stomp,
			"user": "shop", "password": "secret", "prefix": g.Name(""),
		},
		crash: func() {
			g.Kill()
			g.Start()
		},
	}
}

// freePort is for a server that must come back on the same port.
func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
