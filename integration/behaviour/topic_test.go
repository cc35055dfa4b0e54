package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestEachSubscriberGetsAllThatIsSentAfterItsReceipt(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		publisher, bodies := g.Connect(), numbered(10)
		publisher.Send(g.Topic("t"), "unheard")
		var subs []*rig.Subscription
		for _, body := range bodies {
			subs = append(subs, g.Subscribe(g.Topic("t")))
			publisher.Send(g.Topic("t"), body)
		}
		publisher.Mark(g.Topic("t"))
		for i, sub := range subs {
			expectLabels(t, sub.UntilMarker(), bodies[i:]...)
		}
	})
}

func TestASubscriptionSeesTheSendThatFollowsItOnTheWire(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Post(g.Topic("t"), "before")
		c.Write("SUBSCRIBE", "", "id:s", "destination:"+g.Topic("t"))
		c.Post(g.Topic("t"), "after")
		expectLabels(t, []*rig.Frame{c.Read()}, "after")
	})
}

func TestAPlainSubscriptionEndsWithItsConsumer(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Topic("t"), individual)
		sub.Send(g.Topic("t"), "held")
		sub.Take("held")
		sub.Unsubscribe()
		sub.Send(g.Topic("t"), "missed")
		sub.Subscribe(g.Topic("t")).ExpectOnly()
	})
}

func TestEachCopyHasItsOwnState(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		failing, content := g.Subscribe(g.Topic("t"), individual), g.Subscribe(g.Topic("t"), individual)
		content.Send(g.Topic("t"), "a")
		failing.Take("a").Nack()
		id := failing.Take("a#2").Headers["message-id"]
		content.ExpectOnly("a")[0].Has("message-id:" + id)
	})
}

func TestWildcardsMatchByWord(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		names := []string{"a", "a.b", "a.c", "a.b.c", "ab", "x.b"}
		want := map[string][]string{
			"a":     {"a"},
			"a.*":   {"a.b", "a.c"},
			"*.b":   {"a.b", "x.b"},
			"*":     {"a", "ab"},
			"a.>":   {"a", "a.b", "a.c", "a.b.c"},
			"*.b.>": {"a.b", "a.b.c", "x.b"},
			">":     names,
		}
		c, subs := g.Connect(), map[string]*rig.Subscription{}
		for pattern := range want {
			subs[pattern] = c.Subscribe(g.Topic(pattern))
		}
		// Order holds only within one topic, so each has a marker of its own.
		for _, name := range names {
			c.Send(g.Topic(name), name)
			c.Mark(g.Topic(name))
			for pattern, sub := range subs {
				if len(want[pattern]) > 0 && want[pattern][0] == name {
					sub.Expect(name, rig.Marker)[0].Has("destination:" + g.Topic(name))
					want[pattern] = want[pattern][1:]
				}
			}
		}
		c.Disconnect()
		for _, sub := range subs {
			expectLabels(t, sub.Unread())
		}
	})
}

func TestADurableWildcardCollectsFromLaterTopics(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Topic("prices.>"), sharedDurable...).Disconnect()
		g.Restart()
		g.Connect().Send(g.Topic("rates.eu"), "other")
		g.Connect().SendAll(g.Topic("prices.eu.gold"), "a", "b")
		g.Subscribe(g.Topic("prices.>"), sharedDurable...).Expect("a", "b")[0].Has("destination:" + g.Topic("prices.eu.gold"))
	})
}
