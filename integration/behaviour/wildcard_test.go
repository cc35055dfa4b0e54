package behaviour

import (
	"slices"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestAQueueWildcardDrainsPresentAndLaterQueues(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Queue("orders.old"), "old")
		c.Send(g.Queue("other.old"), "unmatched")
		g.Restart()
		c = g.Connect()
		sub := c.Subscribe(g.Queue("orders.>"), individual)
		sub.Take("old").Has("destination:" + g.Queue("orders.old")).Ack()
		c.Send(g.Topic("orders.new"), "of a topic")
		c.SendAll(g.Queue("orders.new.eu"), "a", "b")
		sub.Expect("a", "b")[0].Has("destination:" + g.Queue("orders.new.eu")).Nack("requeue:false")
		sub.Unsubscribe()
		c.Send(g.Queue("orders.last"), "too late")
		for queue, want := range map[string][]string{
			g.Queue("orders.old"): nil, g.Queue("orders.new.eu"): {"b#2"}, g.DeadLetters("orders.new.eu"): {"a"},
			g.Queue("other.old"): {"unmatched"}, g.Queue("orders.last"): {"too late"},
		} {
			g.ExpectQueue(queue, want...)
		}
	})
}

func TestAQueueWildcardFindsQueuesMadeInAnyWay(t *testing.T) {
	rig.Run(t, rig.Policy("dead_letter: /queue/@.w.dead"), func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("w.*"), "selector:unwanted IS NULL")
		c, held := holding(g, individual, "dead")
		held[0].Nack("requeue:false")
		c.Send(g.Queue("w.delayed"), "unwanted", "unwanted:true")
		c.Send(g.Queue("w.delayed"), "delayed", "delivery-delay:10")
		tx := c.Begin()
		c.Send(g.Queue("w.committed"), "committed", tx)
		c.Do("COMMIT", tx)
		rig.ExpectInAnyOrder(t, takeAny(sub, 3), "dead", "delayed", "committed")
	})
}

func TestAQueueWildcardCompetesWithOtherConsumers(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		var consumers []*rig.Subscription
		for _, name := range []string{"a.b", "a.*", "a.#", "#.b"} {
			consumers = append(consumers, g.Subscribe(g.Queue(name), individual, "prefetch-count:1"))
		}
		g.Connect().SendAll(g.Queue("a.b"), numbered(12)...)
		expectShared(t, consumers, numbered(12))
	})
}

func TestAHashMatchesAnyWordsAtAnyPlaceOfATopicOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		patterns := map[string][]string{
			"#.z":     {"z", "a.z", "a.z.z", "a.m.n.z"},
			"a.#.z":   {"a.z", "a.z.z", "a.m.n.z"},
			"#.z.#":   {"z", "a.z", "a.z.z", "a.m.n.z", "z.a"},
			"#.#.m.*": {"m.n"},
			"*.#.n.>": {"m.n", "a.m.n.z"},
		}
		c, subs := g.Connect(), map[string]*rig.Subscription{}
		for pattern := range patterns {
			subs[pattern] = c.Subscribe(g.Topic(pattern))
		}
		c.Subscribe(g.Topic("a.#.z"), sharedDurable...).Unsubscribe()
		for _, name := range []string{"az", "z", "a.z", "a.z.z", "z.a", "m.n", "a.m.n.z"} {
			c.SendAll(g.Topic(name), name, rig.Marker)
			for pattern, names := range patterns {
				if slices.Contains(names, name) {
					subs[pattern].Expect(name, rig.Marker)
				}
			}
		}
		c.Disconnect()
		for _, sub := range subs {
			expectLabels(t, sub.Unread())
		}
		g.Restart()
		kept := takeAny(g.Subscribe(g.Topic("a.#.z"), sharedDurable...), 6)
		rig.ExpectInAnyOrder(t, kept, with(patterns["a.#.z"], rig.Marker, rig.Marker, rig.Marker)...)
	})
}

func TestNothingIsSentToAWildcard(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, pattern := range []string{g.Queue("*"), g.Queue(">"), g.Topic("a.*")} {
			g.Connect().ExpectRefusal("wildcard", "SEND", "destination:"+pattern)
		}
	})
}
