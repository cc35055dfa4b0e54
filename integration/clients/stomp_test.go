//go:build integration

package clients

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

var (
	// The client sends bytes and text, receives both, and acknowledges only the first.
	sendAndReceive = scenario{name: "send_and_receive", left: []string{"naïve ☃#2"}, leftHeaders: []string{"note:a:b"}}
	// The client takes and acknowledges messages that the gateway writes many at a time.
	backlog = scenario{name: "backlog", waiting: growingBodies()}
	// The subscription collects while the client is away, and no longer once it is deleted.
	durable = scenario{name: "durable"}
	// The client has a durable subscription, loses its connection, and gets what it missed.
	afterRestart = scenario{name: "after_restart", function: "reconnect", partner: restart, left: []string{"resumed"}}
	afterCut     = scenario{name: "after_cut", function: "reconnect", partner: cutLink, left: []string{"resumed"}, overLink: true}
	// The client leaves without waiting for the gateway, and is back at once with the same client id.
	hasty = scenario{name: "hasty", left: slices.Repeat([]string{"parting"}, 100)}
	// The client is idle for longer than either side would bear silence.
	heartBeats  = scenario{name: "heart_beats", left: []string{"alive"}}
	transaction = scenario{name: "transaction"}
	nack        = scenario{name: "nack"}
	request     = scenario{name: "request", partner: answer}
)

func stompScenarios(more ...scenario) []scenario {
	return append([]scenario{sendAndReceive, backlog, durable, afterRestart, afterCut, transaction, nack, request}, more...)
}

// growingBodies are "1", "22", "333" and so on.
func growingBodies() (bodies []string) {
	for n := 1; n <= 500; n++ {
		bodies = append(bodies, strings.Repeat(strconv.Itoa(n), n))
	}
	return bodies
}

// takeCue waits for the message by which a script says that it is its partner's turn.
func takeCue(g *gateway, name, body string) *rig.Frame {
	cues := g.Subscribe("/queue/" + name + ".cue")
	defer cues.Disconnect()
	return cues.Take(body)
}

func publishMissed(g *gateway, name string) {
	publisher := g.Connect()
	publisher.Send("/topic/"+name, "missed")
	publisher.Disconnect()
}

func restart(g *gateway, name string) {
	takeCue(g, name, "ready")
	g.Restart()
	publishMissed(g, name)
}

func cutLink(g *gateway, name string) {
	takeCue(g, name, "ready")
	g.link.Cut()
	g.link.Mend()
	publishMissed(g, name)
}

func answer(g *gateway, name string) {
	asked := takeCue(g, name, "ping").Headers
	server := g.Connect()
	server.Send(asked["reply-to"], "pong", "correlation-id:"+asked["correlation-id"])
	server.Disconnect()
}

func python(t *testing.T, environment installation, file string) client {
	return script([]string{filepath.Join(environment(t), "bin", "python"), file})
}

func node(t *testing.T, file string) client {
	return script([]string{"node", file}, "NODE_PATH="+filepath.Join(nodePackages(t), "node_modules"))
}

func testStompPy(t *testing.T) {
	startGateway(t, "stomp").play(t, python(t, stompPy, "python/stomp_py.py"),
		stompScenarios(heartBeats, sendAndReceive.over("stomp+tls"), backlog.over("stomp+tls"), sendAndReceive.over("ws"), backlog.over("ws"), sendAndReceive.over("wss"), backlog.over("wss"))...)
}

func testStompJS(t *testing.T) {
	startGateway(t, "ws").play(t, node(t, "node/stompjs.cjs"), stompScenarios(heartBeats, sendAndReceive.over("wss"), backlog.over("wss"))...)
}

func testStompit(t *testing.T) {
	startGateway(t, "stomp").play(t, node(t, "node/stompit.cjs"), stompScenarios(heartBeats, sendAndReceive.over("stomp+tls"), backlog.over("stomp+tls"))...)
}

func testRuby(t *testing.T) {
	needDebianPackage(t, "ruby", "-rstomp", "-e1")
	startGateway(t, "stomp").play(t, script([]string{"ruby", "ruby/stomp_gem.rb"}),
		stompScenarios(heartBeats, hasty, scenario{name: "unreceive"}, sendAndReceive.over("stomp+tls"), backlog.over("stomp+tls"))...)
}

func testPerl(t *testing.T) {
	needDebianPackage(t, "perl", "-MNet::Stomp", "-MIO::Socket::SSL", "-e1")
	startGateway(t, "stomp").play(t, script([]string{"perl", "perl/net_stomp.pl"}), stompScenarios(hasty, sendAndReceive.over("stomp+tls"), backlog.over("stomp+tls"))...)
}

// Debian builds the extension without TLS.
func testPHP(t *testing.T) {
	needDebianPackage(t, "php", "--ri", "stomp")
	startGateway(t, "stomp").play(t, script([]string{"php", "php/pecl_stomp.php"}), stompScenarios(hasty)...)
}
