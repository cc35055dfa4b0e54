package gatewaytest_test

import (
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/gatewaytest"
	"jmsgate/gateway/stomp/client"
)

// This file is also run from a module of its own, by integration/packages.

func TestEachListenerReachesTheSameQueue(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t)

	for _, url := range []string{g.STOMP.String(), g.WebSocket.String()} {
		conn, err := client.Dial(t.Context(), url, client.Options{})
		check(t, err)
		conn.Send("/queue/orders", []byte("hello"))
		check(t, conn.Disconnect(t.Context()))
	}
	conn, err := amqp.Dial(t.Context(), g.AMQP.String(), nil)
	check(t, err)
	defer conn.Close()
	session, err := conn.NewSession(t.Context(), nil)
	check(t, err)
	sender, err := session.NewSender(t.Context(), "/queue/orders", nil)
	check(t, err)
	check(t, sender.Send(t.Context(), amqp.NewMessage([]byte("hello")), nil))

	waiting, err := api.Call[api.Messages](t.Context(), g.Admin, api.Browse, api.Query{Destination: "/queue/orders"})
	check(t, err)
	if len(waiting.Messages) != 3 {
		t.Errorf("%d messages wait, want 3", len(waiting.Messages))
	}
}

func TestTwoGatewaysCanHaveOneConfig(t *testing.T) {
	t.Parallel()
	const yaml = `
listeners: ["stomp://127.0.0.1:61613"]
backends: {local: {type: embedded, dir: ./data}}
declare: [/queue/orders]
`
	for _, g := range []*gatewaytest.Gateway{gatewaytest.StartWith(t, yaml), gatewaytest.StartWith(t, yaml)} {
		_, err := api.Call[api.Detail](t.Context(), g.Admin, api.GetDestination, api.Query{Destination: "/queue/orders"})
		check(t, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
