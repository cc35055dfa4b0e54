//go:build integration && linux

package differential

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/peer"
)

// brokers are keyed by the name of their dialect.
var brokers = map[string]struct {
	peer       peer.Broker
	settings   []string
	page       string // in docs
	oneAtATime string // the SUBSCRIBE header for one unacknowledged message
}{
	"classic":  {peer.Classic, []string{"schedulerSupport=true"}, "from-activemq-classic.md", "activemq.prefetchSize:1"},
	"artemis":  {peer.Artemis, nil, "from-artemis.md", "consumer-window-size:0"},
	"rabbitmq": {peer.RabbitMQ, nil, "from-rabbitmq.md", "prefetch-count:1"},
}

// startServers returns the address of each side.
func startServers(t *testing.T, broker string) map[string]string {
	return map[string]string{
		realBroker:  startBroker(t, broker),
		withDialect: startGateway(t, ", dialect: "+broker),
		noDialect:   startGateway(t, ""),
	}
}

func startBroker(t *testing.T, name string) string {
	if running := os.Getenv("JMSGATE_STOMP_" + strings.ToUpper(name)); running != "" {
		return running
	}
	if err := install(t, brokers[name].peer); err != nil {
		t.Fatal(err)
	}
	node, err := brokers[name].peer.Start(t.Context(), peer.Options{Light: true, Settings: brokers[name].settings})
	if err != nil {
		t.Fatal(err)
	}
	stopAtEnd(t, node.Stop)
	return node.Address(peer.STOMP)
}

// installing lets one install run at a time: Maven does not lock its local repository.
var installing sync.Mutex

func install(t *testing.T, broker peer.Broker) error {
	installing.Lock()
	defer installing.Unlock()
	return broker.Install(t.Context())
}

func startGateway(t *testing.T, listenerKeys string) string {
	cfg, err := config.Parse("bridge.yaml", fmt.Appendf(nil, `listeners: [{url: "stomp://127.0.0.1:0"%s}]`, listenerKeys))
	if err != nil {
		t.Fatal(err)
	}
	cfg.SetDataDir(t.TempDir())
	g, err := gateway.Start(cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	stopAtEnd(t, g.Close)
	return g.Listeners()[0].Address.String()
}

func stopAtEnd(t *testing.T, stop func() error) {
	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Error(err)
		}
	})
}
