package bridges

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func numbers(count int) []string {
	bodies := make([]string, count)
	for i := range bodies {
		bodies[i] = strconv.Itoa(i)
	}
	return bodies
}

func TestABacklogCrossesInOrderAndOnce(t *testing.T) {
	rig.RunOn(t, append(rig.Backends(), rig.Fleets()...), "", func(t *testing.T, g *rig.Gateway) {
		bodies := numbers(10_000)
		g.Connect().SendAll(g.Queue("in"), bodies...)
		g.Configure("bridges: [{name: b, from: /queue/@.in, to: /queue/@.out}]")
		g.Restart()
		g.Restart()
		out := g.Subscribe(g.Queue("out"))
		out.Expect(bodies...)
		g.Connect().Mark(g.Queue("in"))
		rig.ExpectInAnyOrder(t, out.UntilMarker())
		g.ExpectQueue(g.DeadLetters("in"))
	})
}

func TestAMessageCrossesBackendsWithItsHeaders(t *testing.T) {
	t.Parallel()
	for _, other := range rig.Brokers() {
		t.Run(other.Name, func(t *testing.T) {
			g := rig.Start(t, `
destinations: [{match: /queue/@.far, backend: `+other.Name+`}]
bridges:
  - {name: there, from: /topic/@.in, to: /queue/@.far, set: {via: far, type: edited}, drop: [secret, reply-to]}
  - {name: back, from: /queue/@.far, to: /queue/@.out}
`, rig.Embedded, other)
			watcher := g.Subscribe(g.Topic("in"))
			kept := []string{
				"priority:7", "correlation-id:c", "JMSXGroupID:g", "color:red", "transformation:jms-map-json",
				fmt.Sprint("expires:", time.Now().Add(time.Hour).UnixMilli()),
			}
			const body = `{"map":{"entry":[{"string":"n","int":1}]}}`
			g.Connect().Send(g.Topic("in"), body, append(kept, "secret:s", "reply-to:/queue/r")...)
			sent := watcher.Next().Headers
			g.Subscribe(g.Queue("out")).Take(body).Has(kept...).Lacks("secret", "reply-to").
				Has("message-id:"+sent["message-id"], "timestamp:"+sent["timestamp"], "via:far", "type:edited")
		})
	}
}

func TestWildcardsMapNamesAndASelectorLeavesTheRest(t *testing.T) {
	config := `
auto_create: false
bridges:
  - {name: t, from: "/topic/@.in.*.>", to: "/queue/@.out.*.x.>", selector: "n > 1"}
  - {name: q, from: "/queue/@.work.*", to: /queue/@.all, selector: "n > 1"}
`
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		for _, n := range []string{"1", "2"} {
			c.Send(g.Topic("in.a.b.c"), n, "n:"+n)
			c.Send(g.Queue("work.a"), n, "n:"+n)
		}
		g.Subscribe(g.Queue("out.a.x.b.c")).Expect("2")
		g.Subscribe(g.Queue("all")).Expect("2")
		g.Subscribe(g.Queue("work.a")).Expect("1")
	})
}

func TestAFullTargetOnlySlowsABridge(t *testing.T) {
	config := `
destinations: [{match: /queue/@.out, max_backlog: 20}, {match: /queue/@.in, max_deliveries: 1}]
bridges: [{name: b, from: /queue/@.in, to: /queue/@.out}]
`
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		bodies := numbers(100)
		g.Connect().SendAll(g.Queue("in"), bodies...)
		g.Restart()
		g.Subscribe(g.Queue("out")).Expect(bodies...)
		g.ExpectQueue(g.DeadLetters("in"))
	})
}

func TestAMessageTooLargeForATransactionCrosses(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "limits: {memory: 16MiB, max_message_size: 8MiB}\nbridges: [{name: b, from: /queue/@.in, to: /queue/@.out}]", rig.Embedded)
	bodies := []string{"before", strings.Repeat("x", 7<<20), "after"}
	g.Connect().SendAll(g.Queue("in"), bodies...)
	g.Subscribe(g.Queue("out")).Expect(bodies...)
}

func TestWhatTheTargetCanNeverTakeIsADeadLetter(t *testing.T) {
	t.Parallel()
	g, large := rig.Start(t, "", rig.Embedded), strings.Repeat("x", 2<<20)
	g.Connect().SendAll(g.Queue("in"), "before", large, "after")
	g.Configure("limits: {max_message_size: 1MiB}\nbridges: [{name: b, from: /queue/@.in, to: /queue/@.out}]")
	g.Restart()
	g.Subscribe(g.Queue("out")).Expect("before", "after")
	if reason := g.Subscribe(g.DeadLetters("in")).Take(large).Headers["dead-letter-reason"]; !strings.HasPrefix(reason, "bridge b: ") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestADeadLetterCanBeMovedBackAgainAndAgain(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, `
destinations: [{match: /queue/@.work, max_deliveries: 1, dead_letter: /queue/@.failed}, {match: /queue/@.failed, backend: kafka}]
bridges: [{name: b, from: /queue/@.failed, to: /queue/@.work}]
`, rig.Embedded, rig.Kafka)
	work := g.Subscribe(g.Queue("work"), "ack:client-individual")
	g.Connect().Send(g.Queue("work"), "m")
	for range 4 {
		work.Take("m").Nack()
	}
}

func TestTwoWayBridgesDoNotLoop(t *testing.T) {
	config := `
bridges:
  - {name: ab, from: /topic/@.a, to: /topic/@.b, selector: "n = 1"}
  - {name: ba, from: /topic/@.b, to: /topic/@.a, selector: "n = 1"}
`
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		a, b, c := g.Subscribe(g.Topic("a")), g.Subscribe(g.Topic("b")), g.Connect()
		for _, from := range []string{"a", "b", "a"} {
			c.Send(g.Topic(from), from, "n:1")
			a.Expect(from)
			b.Expect(from)
		}
	})
}

func TestTheSubscriptionOfARemovedBridgeIsNamedUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "bridges: [{name: old, from: /topic/t, to: /queue/q}]", rig.Embedded)
	g.Stop()
	g.Configure("")
	expectWarning := func(want bool) {
		t.Helper()
		var log strings.Builder
		cfg, err := config.Parse("bridge.yaml", []byte(g.YAML()))
		check(t, err)
		started, err := gateway.Start(cfg, slog.New(slog.NewTextHandler(&log, nil)))
		check(t, err)
		if check(t, started.Close()); strings.Contains(log.String(), "subscriptions delete bridge.old") != want {
			t.Errorf("the log is %q", log.String())
		}
	}
	expectWarning(true)
	g.Start()
	g.Connect().Do("UNSUBSCRIBE", "id:0", "durable-subscription-name:bridge.old")
	g.Stop()
	expectWarning(false)
}
