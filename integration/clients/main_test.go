//go:build integration

// Package clients drives a gateway with stock clients. Those from Debian's packages
// need install.sh first; the tests install the others into .cache/.
//
// Each client has a script with a function for each case. The script gets the case as its
// argument, and in its environment GATEWAY_URL, CA_FILE, and a NAME for its destinations.
package clients

import (
	"flag"
	"maps"
	"slices"
	"sync"
	"testing"

	"jmsgate/integration/internal/rig"
)

var backendName = flag.String("backend", rig.Embedded.Name, "embedded, kafka or rabbitmq")

func TestMain(m *testing.M) { rig.Main(m) }

func TestClients(t *testing.T) {
	clients := map[string]func(*testing.T){
		"stomp.py":         testStompPy,
		"stompjs":          testStompJS,
		"stompjs-chromium": testChromium,
		"stompit":          testStompit,
		"ruby":             testRuby,
		"perl":             testPerl,
		"php":              testPHP,
		"spring":           testSpring,
		"spring-tls":       testSpringTLS,
		"rhea":             testRhea,
		"proton":           testProton,
	}
	// Clients mostly wait for their own timers, so all run at once, whatever -parallel allows.
	var running sync.WaitGroup
	for _, name := range slices.Sorted(maps.Keys(clients)) {
		running.Go(func() { t.Run(name, clients[name]) })
	}
	running.Wait()
}
