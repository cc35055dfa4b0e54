package timing

import (
	"slices"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

func TestOnlyAnEmptyAndUnusedQueueGoesAway(t *testing.T) {
	rig.Bubble(t, "declare: [/queue/@.declared]", func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(g.Queue("unused")).Disconnect()
		watcher := g.Subscribe(g.Queue("watched"))
		visitor := g.Connect()
		visitor.Send(g.Queue("full"), "kept")
		visitor.Send(g.Queue("later"), "late", millis("delivery-delay", time.Hour))
		visitor.Disconnect()
		holder := g.Connect()
		tx := holder.Begin()
		holder.Send(g.Queue("uncommitted"), "held", tx)
		holder.Send(g.Topic("elsewhere"), "changes the connection's last destination")

		advance(10 * time.Minute)
		stores, err := g.Backends["local"].List()
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]bool{"unused": false, "later": false, "declared": true, "watched": true, "full": true, "uncommitted": true} {
			if got := slices.ContainsFunc(stores, func(d semantics.Destination) bool { return d.String() == g.Queue(name) }); got != want {
				t.Errorf("queue %s is stored: %v, want %v", name, got, want)
			}
		}

		holder.Do("COMMIT", tx)
		holder.Send(g.Queue("unused"), "again")
		holder.Send(g.Queue("watched"), "seen")
		watcher.Expect("seen")
		advance(time.Hour)
		g.ExpectQueue(g.Queue("full"), "kept")
		g.ExpectQueue(g.Queue("later"), "late")
		g.ExpectQueue(g.Queue("uncommitted"), "held")
		g.ExpectQueue(g.Queue("unused"), "again")
	})
}

func TestAQueueWildcardOutlastsItsIdleQueues(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe("/queue/w.>")
		for range 3 {
			c := g.Connect()
			c.Send("/queue/w.a", "a")
			c.Disconnect()
			expectNow(t, sub, "a")
			advance(time.Hour)
		}
	})
}
