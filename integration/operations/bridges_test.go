package operations

import (
	"bytes"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

func TestARedrivenMessageCrossesABridgeAgain(t *testing.T) {
	t.Parallel()
	config := "destinations: [{match: /queue/@.b, backend: kafka}]\nbridges: [{name: b, from: /queue/@.a, to: /queue/@.b}]"
	o := operator{rig.Start(t, listeners+config, rig.Embedded, rig.Kafka), t}
	sub := o.Subscribe(o.Queue("b"), individual)
	sub.Send(o.Queue("a"), "m")
	sub.Take("m").Nack(reject)
	o.work(api.Redrive, api.Query{Destination: o.DeadLetters("b"), To: o.Queue("a")}, 1, 0)
	sub.Take("m")
}

func TestARestoredMessageCrossesABridgeAgain(t *testing.T) {
	t.Parallel()
	config := listeners + "destinations: [{match: /queue/@.b, backend: kafka}]\n"
	o := operator{rig.Start(t, config, rig.Embedded, rig.Kafka), t}
	o.Connect().Send(o.Queue("a"), "m")
	var backup bytes.Buffer
	_, err := o.client().Export(t.Context(), api.Query{Destination: o.Queue("a")}, &backup, func(int64) {})
	must(t, err)
	o.Configure(config + "bridges: [{name: b, from: /queue/@.a, to: /queue/@.b}]")
	o.Restart()
	sub := o.Subscribe(o.Queue("b"))
	sub.Take("m")
	_, err = o.client().Work(t.Context(), api.Restore, api.Query{}, &backup, nil)
	must(t, err)
	sub.Take("m")
}

func TestTheDeadLettersOfABridgeGoBackToItsSubscription(t *testing.T) {
	t.Parallel()
	const bridge = listeners + "bridges: [{name: b, from: /topic/t, to: /queue/out}]\n"
	o, large := operator{rig.Start(t, listeners+"declare: [{topic: /topic/t, subscription: bridge.b}]", rig.Embedded), t}, strings.Repeat("x", 2<<20)
	o.Connect().SendAll("/topic/t", large, "small")
	o.Configure(bridge + "limits: {max_message_size: 1MiB}")
	o.Restart()
	o.Subscribe("/queue/out").Take("small")
	o.Configure(bridge)
	o.Restart()
	o.work(api.Redrive, api.Query{Destination: "/queue/DLQ.t"}, 1, 0)
	o.Subscribe("/queue/out").Take(large)
}
