// Package rig gives a test a gateway of its own, and STOMP clients for it.
//
// The gateway runs in this process behind real sockets (Run), wholly in memory
// (Bubble, StartInMemory), or as a child process (StartProcess). Clients are the
// same on each, and fail the test themselves, so that a case states only what it expects.
//
// The backends are embedded and kfake. Under the build tag integration they are embedded,
// Kafka and RabbitMQ: those that JMSGATE_KAFKA and JMSGATE_RABBITMQ name, or else new nodes.
package rig

import (
	"crypto/rand"
	"net"
	"strings"
	"time"

	"jmsgate/gateway/config"
)

// TB is what the rig needs of a *testing.T, *testing.B or *rapid.T.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// defaultPatience turns a hang into a failure. No passing test waits for it.
const defaultPatience = time.Minute

// instance is one life of a gateway.
type instance interface {
	dial(Listener) (net.Conn, error)
	stop() error
}

// Gateway is a server that can be restarted on what it has stored.
type Gateway struct {
	// Patience bounds each read and write of a client.
	Patience time.Duration
	Backend  Backend

	t      TB
	word   string
	config string
	// section is the part of the config that the rig writes.
	section string
	launch  func(yaml string) (instance, error)
	running instance
	clients []*Client
}

func newGateway(t TB, config string) *Gateway {
	return &Gateway{Patience: defaultPatience, t: t, word: "t" + strings.ToLower(rand.Text()[:10]), config: config}
}

func (g *Gateway) launchBy(launch func(yaml string) (instance, error)) {
	g.launch = launch
	g.t.Cleanup(func() {
		g.closeClients()
		if g.running == nil {
			return
		}
		if err := g.running.stop(); err != nil {
			g.t.Errorf("stopping the gateway: %v", err)
		}
	})
}

func (g *Gateway) closeClients() {
	for _, c := range g.clients {
		c.Close()
	}
	g.clients = nil
}

// Prefix begins the names of the gateway's own on a shared broker.
func (g *Gateway) Prefix() string { return prefixOf(g.word) }

// Name is a name that no other case uses. A config writes it as @.NAME.
func (g *Gateway) Name(name string) string { return g.word + "." + name }

// Queue names a queue that no other case uses. A config writes it as /queue/@.NAME.
func (g *Gateway) Queue(name string) string { return "/queue/" + g.Name(name) }

// Topic is Queue for a topic or a pattern of topics.
func (g *Gateway) Topic(name string) string { return "/topic/" + g.Name(name) }

// DeadLetters names the default dead-letter queue of Queue(name) and Topic(name).
func (g *Gateway) DeadLetters(name string) string { return "/queue/DLQ." + g.Name(name) }

// Configure replaces the config from the next start on.
func (g *Gateway) Configure(config string) { g.config = config }

// Replace changes the entries of the backends from the next start on.
func (g *Gateway) Replace(old, replacement string) {
	g.section = strings.ReplaceAll(g.section, old, replacement)
}

// YAML is the whole config of the next start.
func (g *Gateway) YAML() string {
	yaml := strings.ReplaceAll(g.config, "@.", g.word+".") + g.section
	if !strings.Contains("\n"+g.config, "\nlisteners:") {
		yaml += "\n" + Listeners("")
	}
	if g.Backend.members > 0 && !strings.Contains("\n"+g.config, "\nfleet:") {
		yaml += "\nfleet: {listen: '127.0.0.1:0', secret: " + g.word + "}\n"
	}
	return yaml
}

// Start follows Stop.
func (g *Gateway) Start() {
	g.t.Helper()
	if err := g.TryStart(); err != nil {
		g.t.Fatalf("starting the gateway: %v", err)
	}
}

// TryStart is Start for a gateway that may refuse to.
func (g *Gateway) TryStart() error {
	running, err := launchAll(max(1, g.Backend.members), func() (instance, error) { return g.launch(g.YAML()) })
	if err == nil {
		g.running = running
	}
	return err
}

// Stop shuts the gateway down in order. Open clients read what it still sends.
func (g *Gateway) Stop() {
	g.t.Helper()
	running, stopped := g.running, make(chan error, 1)
	g.running = nil
	go func() { stopped <- running.stop() }()
	for _, c := range g.clients {
		c.readToEnd()
	}
	g.clients = nil
	if err := <-stopped; err != nil {
		g.t.Fatalf("stopping the gateway: %v", err)
	}
}

// Restart is Stop and Start.
func (g *Gateway) Restart() {
	g.t.Helper()
	g.Stop()
	g.Start()
}

// Socket opens a connection that the caller owns.
func (g *Gateway) Socket() net.Conn {
	g.t.Helper()
	return g.socketTo(0)
}

// Address is the host:port of a listener.
func (g *Gateway) Address(listener Listener) string {
	g.t.Helper()
	socket := g.socketTo(listener)
	defer socket.Close()
	return socket.RemoteAddr().String()
}

func (g *Gateway) socketTo(listener Listener) net.Conn {
	g.t.Helper()
	socket, err := g.running.dial(listener)
	if err != nil {
		g.t.Fatalf("dialling the gateway: %v", err)
	}
	return socket
}

func parseConfig(yaml string) (*config.Config, error) {
	return config.Parse("bridge.yaml", []byte(yaml))
}
