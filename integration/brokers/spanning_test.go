package brokers

import (
	"fmt"
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

// onAllBackends starts one gateway that has each backend, and there the names that begin with the backend's.
func onAllBackends(t *testing.T) (g *rig.Gateway, names []string) {
	t.Parallel()
	config := "destinations:\n"
	for _, b := range rig.Backends() {
		names = append(names, b.Name)
		config += fmt.Sprintf("- {match: '/queue/@.%s.>', backend: %[1]s}\n- {match: '/topic/@.%[1]s.>', backend: %[1]s}\n", b.Name)
	}
	return rig.Start(t, config, rig.Backends()...), names
}

func TestATransactionSpansAllBackends(t *testing.T) {
	g, backends := onAllBackends(t)
	c := g.Connect()
	var held []*rig.Frame
	for _, on := range backends {
		c.Send(g.Queue(on+".in"), "order")
		held = append(held, c.Subscribe(g.Queue(on+".in"), individual).Take("order"))
	}
	for _, ending := range []string{"ABORT", "COMMIT"} {
		tx := c.Begin()
		for i, on := range backends {
			held[i].Ack(tx)
			c.Send(g.Queue(on+".out"), ending, tx)
			c.Send(g.Queue(on+".later"), ending, tx, "delivery-delay:300")
		}
		c.Do(ending, tx)
	}
	g.Restart()
	for _, on := range backends {
		g.ExpectQueue(g.Queue(on + ".in"))
		g.ExpectQueue(g.Queue(on+".out"), "COMMIT")
		g.Subscribe(g.Queue(on + ".later")).Take("COMMIT")
	}
}

func TestAWildcardSubscriptionSpansAllBackends(t *testing.T) {
	g, backends := onAllBackends(t)
	subs := []*rig.Subscription{g.Subscribe(g.Topic("*.t")), g.Subscribe(g.Topic("*.t"), durable...)}
	for _, on := range backends {
		g.Connect().Send(g.Topic(on+".t"), on)
		for _, sub := range subs {
			sub.Take(on).Has("destination:" + g.Topic(on+".t"))
		}
	}
	g.Restart()
	sub := g.Subscribe(g.Topic("*.t"), durable...)
	for _, on := range backends {
		sub.Mark(g.Topic(on + ".t"))
		sub.Take(rig.Marker)
	}
}

func TestAChangeOfBackendIsRefusedWhileMessagesWaitOnABroker(t *testing.T) {
	t.Parallel()
	for _, broker := range rig.Brokers() {
		t.Run(broker.Name, func(t *testing.T) {
			const moved = "destinations: [{match: /queue/@.q, backend: embedded}]"
			g := rig.Start(t, "", broker, rig.Embedded)
			g.Connect().Send(g.Queue("q"), "a")
			g.Stop()
			g.Configure(moved)
			if err := g.TryStart(); err == nil || !strings.Contains(err.Error(), g.Queue("q")) {
				t.Fatalf("want a refusal that names the queue, got %v", err)
			}
			g.Configure("")
			g.Start()
			g.ExpectQueue(g.Queue("q"), "a")
			g.Configure(moved)
			g.Restart()
			g.ExpectQueue(g.Queue("q"))
		})
	}
}
