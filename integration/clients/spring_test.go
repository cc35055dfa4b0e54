//go:build integration

package clients

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The client asks a controller, which answers by the relay's own connection.
var controller = scenario{name: "controller"}

func testSpring(t *testing.T) {
	g := startGateway(t, "stomp")
	// The controller comes after the outages, and so shows that the relay has reconnected.
	g.play(t, throughRelay(t, g.link.URL, g.certFile), stompScenarios(heartBeats, controller)...)
}

func testSpringTLS(t *testing.T) {
	g := startGateway(t, "stomp+tls")
	g.play(t, throughRelay(t, g.urls["stomp+tls"], g.certFile), sendAndReceive, controller)
}

// throughRelay is stompjs as the client of a Spring application, which relays to the gateway.
func throughRelay(t *testing.T, gatewayURL, caFile string) client {
	stompjs, relayURL := node(t, "node/stompjs.cjs"), startRelay(t, gatewayURL, caFile)
	return func(ctx context.Context, j job) error {
		j.url = relayURL
		return stompjs(ctx, j)
	}
}

func startRelay(t *testing.T, gatewayURL, caFile string) (url string) {
	jars, classes, address := filepath.Join(springJars(t), "*"), t.TempDir(), freeAddress()
	must(t, runAll([]string{"javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", classes, "spring/Relay.java"}))
	host, port, _ := strings.Cut(address, ":")
	log := &relayLog{Writer: t.Output(), ready: make(chan struct{})}
	relay := command(t.Context(), log, "java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir="+t.TempDir(),
		"-cp", classes+":"+jars, "relay.Relay", "--server.address="+host, "--server.port="+port,
		"--spring.main.banner-mode=off", "--logging.level.root=warn", "--logging.level.relay=info")
	relay.Env = append(relay.Environ(), "GATEWAY_URL="+gatewayURL, "CA_FILE="+caFile)
	must(t, relay.Start())
	t.Cleanup(func() { _ = relay.Wait() }) // the end of the test kills it
	select {
	case <-log.ready:
	case <-time.After(2 * patience):
		t.Fatal("the relay did not start, or did not connect")
	}
	return "ws://" + address + "/stomp"
}

// relayLog passes the relay's output on, and says when the relay both serves and is connected.
type relayLog struct {
	io.Writer
	text  string
	ready chan struct{}
}

func (l *relayLog) Write(output []byte) (int, error) {
	wasReady := l.isReady()
	if l.text += string(output); l.isReady() && !wasReady {
		close(l.ready)
	}
	return l.Writer.Write(output)
}

func (l *relayLog) isReady() bool {
	return strings.Contains(l.text, "Started Relay") && strings.Contains(l.text, "broker available: true")
}
