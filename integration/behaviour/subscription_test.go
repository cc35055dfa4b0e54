package behaviour

import (
	"slices"
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

const named = "subscription-name:billing"

// The headers of the three named kinds of subscription.
var (
	shared        = []string{named, "shared:true"}
	durable       = []string{named, "durable:true"}
	sharedDurable = []string{named, "durable:true", "shared:true"}
)

func with(headers []string, more ...string) []string { return slices.Concat(headers, more) }

func refuseSubscribe(c *rig.Client, word, destination string, headers ...string) {
	c.ExpectRefusal(word, "SUBSCRIBE", with(headers, "id:refused", "destination:"+destination)...)
}

// eachDurableKind runs a case with the headers of an unshared and of a shared durable subscription.
func eachDurableKind(t *testing.T, test func(t *testing.T, g *rig.Gateway, kind []string)) {
	for name, kind := range map[string][]string{"unshared": durable, "shared": sharedDurable} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, "", func(t *testing.T, g *rig.Gateway) { test(t, g, kind) })
		})
	}
}

func TestADurableSubscriptionCollectsWhileInactive(t *testing.T) {
	eachDurableKind(t, func(t *testing.T, g *rig.Gateway, kind []string) {
		c := g.Connect("client-id:shop")
		c.Send(g.Topic("t"), "too early")
		sub := c.Subscribe(g.Topic("t"), with(kind, individual)...)
		c.SendAll(g.Topic("t"), "held", "done")
		sub.Expect("held", "done")[1].Ack()
		sub.Unsubscribe()
		c.Send(g.Topic("t"), "detached")
		g.Restart()
		c = g.Connect("client-id:shop")
		c.Send(g.Topic("t"), "restarted")
		c.Subscribe(g.Topic("t"), kind...).ExpectOnly("held#2", "detached", "restarted")
	})
}

func TestASharedSubscriptionGivesEachCopyToOneConsumer(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		// Both have one name, and are still two subscriptions.
		var groups [2][]*rig.Subscription
		for i, kind := range [][]string{shared, sharedDurable} {
			for range 2 {
				groups[i] = append(groups[i], g.Subscribe(g.Topic("t"), with(kind, individual, "prefetch-count:1")...))
			}
		}
		g.Connect().SendAll(g.Topic("t"), numbered(10)...)
		expectShared(t, groups[0], numbered(10))
		expectShared(t, groups[1], numbered(10))
	})
}

func TestASharedSubscriptionEndsWithItsLastConsumer(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		first := g.Subscribe(g.Topic("t"), with(shared, individual)...)
		first.Send(g.Topic("t"), "a")
		first.Take("a")
		second := g.Subscribe(g.Topic("t"), with(shared, individual)...)
		first.Disconnect()
		second.Take("a#2")
		second.Disconnect()
		g.Connect().Send(g.Topic("t"), "missed")
		g.Subscribe(g.Topic("t"), shared...).ExpectOnly()
	})
}

func TestTheClientIDIsPartOfASubscriptionsName(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		var subs []*rig.Subscription
		for _, kind := range [][]string{shared, sharedDurable} {
			subs = append(subs, g.Subscribe(g.Topic("t"), kind...))
		}
		for _, id := range []string{"client-id:a", "client-id:b"} {
			c := g.Connect(id)
			subs = append(subs, c.Subscribe(g.Topic("t"), shared...), c.Subscribe(g.Topic("t"), durable...))
		}
		g.Connect().SendAll(g.Topic("t"), "a", "b")
		for _, sub := range subs {
			sub.Expect("a", "b")
		}
	})
}

func TestTheDurableKindsShareTheirNames(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for id, kinds := range map[string][2][]string{"client-id:a": {durable, sharedDurable}, "client-id:b": {sharedDurable, durable}} {
			g.Connect(id).Subscribe(g.Topic("t"), kinds[0]...).Disconnect()
			g.Connect().Send(g.Topic("t"), "kept")
			refuseSubscribe(g.Connect(id), "billing", g.Topic("t"), kinds[1]...)
			g.Connect(id).Subscribe(g.Topic("t"), kinds[0]...).ExpectOnly("kept")
		}
	})
}

func TestALongNameOfJavaLettersWorks(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		kind := []string{"subscription-name:_.-$9" + strings.Repeat("名", 123), "durable:true", "shared:true"}
		g.Subscribe(g.Topic("t"), kind...).Disconnect()
		g.Connect().Send(g.Topic("t"), "a")
		g.Restart()
		g.Subscribe(g.Topic("t"), kind...).ExpectOnly("a")
	})
}

func TestAnUnsharedDurableSubscriptionNeedsAClientIDAndHasOneConsumer(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		refuseSubscribe(g.Connect(), "client-id", g.Topic("t"), durable...)
		sub := g.Connect("client-id:shop").Subscribe(g.Topic("t"), durable...)
		refuseSubscribe(sub.Client, "billing", g.Topic("t"), durable...)
	})
}

func TestAnotherTopicOrSelectorReplacesAnInactiveDurableSubscription(t *testing.T) {
	eachDurableKind(t, func(t *testing.T, g *rig.Gateway, kind []string) {
		c := g.Connect("client-id:shop")
		c.Subscribe(g.Topic("old"), kind...).Unsubscribe()
		c.Send(g.Topic("old"), "dropped with the topic")
		c.Subscribe(g.Topic("new"), kind...).Unsubscribe()
		c.Send(g.Topic("new"), "dropped with the selector")
		kind = with(kind, "selector:unwanted IS NULL")
		c.Subscribe(g.Topic("new"), kind...).Unsubscribe()
		g.Restart()
		c = g.Connect("client-id:shop")
		c.Send(g.Topic("old"), "old topic")
		c.Send(g.Topic("new"), "filtered", "unwanted:yes")
		c.Send(g.Topic("new"), "kept")
		c.Subscribe(g.Topic("new"), kind...).ExpectOnly("kept")
	})
}

func TestAnActiveSharedSubscriptionKeepsItsTopicAndSelector(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, kind := range [][]string{shared, sharedDurable} {
			sub := g.Subscribe(g.Topic("t"), with(kind, "selector:a IS NULL")...)
			refuseSubscribe(g.Connect(), "billing", g.Topic("other"), with(kind, "selector:a IS NULL")...)
			refuseSubscribe(g.Connect(), "billing", g.Topic("t"), with(kind, "selector:b IS NULL")...)
			refuseSubscribe(g.Connect(), "billing", g.Topic("t"), kind...)
			sub.ExpectOnly()
		}
	})
}

func TestUnsubscribeWithTheNameDeletesTheBacklog(t *testing.T) {
	eachDurableKind(t, func(t *testing.T, g *rig.Gateway, kind []string) {
		c := g.Connect("client-id:shop")
		c.Subscribe(g.Topic("t"), kind...).Unsubscribe(named)
		c.Send(g.Topic("t"), "unheard")
		sub := c.Subscribe(g.Topic("t"), kind...)
		sub.ExpectOnly()

		sub.Unsubscribe()
		c.Send(g.Topic("t"), "deleted")
		sub.Unsubscribe(named)
		g.Restart()
		g.Connect("client-id:shop").Subscribe(g.Topic("t"), kind...).ExpectOnly()
	})
}

func TestDeletingNeedsAKnownNameAndItsClientID(t *testing.T) {
	eachDurableKind(t, func(t *testing.T, g *rig.Gateway, kind []string) {
		g.Connect("client-id:shop").Subscribe(g.Topic("t"), kind...).Disconnect()
		g.Connect().Send(g.Topic("t"), "kept")
		g.Connect().ExpectRefusal("billing", "UNSUBSCRIBE", "id:s", named)
		g.Connect("client-id:other").ExpectRefusal("billing", "UNSUBSCRIBE", "id:s", named)
		g.Connect("client-id:shop").ExpectRefusal("unknown", "UNSUBSCRIBE", "id:s", "subscription-name:unknown")
		g.Connect("client-id:shop").Subscribe(g.Topic("t"), kind...).ExpectOnly("kept")
	})
}

func TestASubscriptionInUseCannotBeDeleted(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Topic("t"), with(sharedDurable, individual)...)
		g.Connect().ExpectRefusal("consumer", "UNSUBSCRIBE", "id:s", named)

		sub.Send(g.Topic("t"), "a")
		sub.Take("a").Ack(sub.Begin())
		sub.Unsubscribe()
		g.Connect().ExpectRefusal("transaction", "UNSUBSCRIBE", "id:s", named)
		sub.Disconnect()
		g.Subscribe(g.Topic("t"), sharedDurable...).ExpectOnly("a#2")
	})
}

func TestOtherBrokersSpellingsOfADurableName(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, spelling := range []string{"activemq.subscriptionName", "durable-subscription-name", "durable-subscriber-name"} {
			c, name := g.Connect(), spelling+":"+spelling
			c.Subscribe(g.Topic("t"), name).Unsubscribe()
			c.Send(g.Topic("t"), "kept")
			sub := c.Subscribe(g.Topic("t"), name)
			sub.ExpectOnly("kept")
			if spelling == "activemq.subscriptionName" {
				refuseSubscribe(g.Connect(), "consumer", g.Topic("t"), name)
			} else {
				g.Subscribe(g.Topic("t"), name).Disconnect()
			}
			sub.Unsubscribe(name)
			c.Send(g.Topic("t"), "unheard")
			c.Subscribe(g.Topic("t"), name).ExpectOnly()
		}
	})
}
