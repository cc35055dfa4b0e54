//go:build integration

package clients

import "testing"

var (
	// The client sends, receives and accepts bytes, a map and text, and sends one more text.
	sendAndAccept = scenario{name: "send_and_receive", left: []string{"naïve ☃"}, leftHeaders: []string{"note:a:b"}}
	// The client releases, modifies and rejects a message, and finds it among the dead letters.
	outcomes        = scenario{name: "outcomes"}
	typedProperties = scenario{name: "typed_properties"}
	// The client asks for amount > 5, which the text "12" is not.
	selector = scenario{name: "selector", left: []string{"small", "text"}}
	// SASL PLAIN refuses a wrong password, and takes the right one.
	login = scenario{name: "login", left: sendAndAccept.left}
)

func testAMQPClient(t *testing.T, c client, more ...scenario) {
	g := startGateway(t, "amqp")
	g.play(t, c, sendAndAccept, backlog, outcomes, typedProperties, selector, durable, request, afterRestart, afterCut, heartBeats, sendAndAccept.over("amqps"), backlog.over("amqps"))
	g.play(t, c, more...)
	g.requireLogin("shop", "secret")
	g.play(t, c, login)
}

func testRhea(t *testing.T) { testAMQPClient(t, node(t, "node/rhea.cjs")) }

func testProton(t *testing.T) {
	testAMQPClient(t, python(t, proton, "python/proton_cases.py"), transaction)
}
