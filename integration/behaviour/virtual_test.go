package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func virtualTopic(g *rig.Gateway, name string) string { return "/topic/VirtualTopic." + g.Name(name) }

func consumerQueue(g *rig.Gateway, consumer, name string) string {
	return "/queue/Consumer." + consumer + ".VirtualTopic." + g.Name(name)
}

func TestAVirtualTopicFillsEachConsumerQueueForGood(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		topic, a, b := virtualTopic(g, "t"), consumerQueue(g, "A", "t"), consumerQueue(g, "B", "t")
		c := g.Connect()
		c.Send(topic, "too early")
		g.Subscribe(b).Disconnect()
		plain := g.Subscribe(topic)
		workers := []*rig.Subscription{g.Subscribe(a, individual, "prefetch-count:1"), g.Subscribe(a, individual, "prefetch-count:1")}
		c.Send(virtualTopic(g, "t.deeper"), "of another topic")
		c.SendAll(topic, numbered(4)...)
		expectShared(t, workers, numbered(4))
		plain.Expect(numbered(4)...)[0].Has("destination:" + topic).Lacks("original-destination")

		g.Restart()
		g.Connect().Send(topic, "restarted", "k:v")
		g.Subscribe(a).Take("restarted").Has("k:v", "destination:"+a, "original-destination:"+topic)
		g.Subscribe(b).Expect(append(numbered(4), "restarted")...)
	})
}

func TestAConsumerQueueIsAQueue(t *testing.T) {
	rig.Run(t, rig.Policy("dead_letter: /queue/@.failed"), func(t *testing.T, g *rig.Gateway) {
		topic, queue := virtualTopic(g, "t"), consumerQueue(g, "A", "t")
		picky := g.Subscribe(queue, "selector:wanted", individual)
		picky.Send(topic, "unwanted")
		picky.Send(topic, "expired", "expires:1000")
		picky.Send(topic, "wanted", "wanted:true", "delivery-delay:10")
		picky.Take("wanted").Nack("requeue:false")
		picky.Disconnect()
		g.Connect().Send(queue, "direct")
		expectLabels(t, g.Connect().Browse(queue), "unwanted", "direct")
		g.ExpectQueue(queue, "unwanted", "direct")
		g.ExpectQueue(g.Queue("failed"), "wanted")
	})
}

func TestADeclaredConsumerQueueCollectsBeforeItsFirstConsumer(t *testing.T) {
	rig.Run(t, "declare: [/queue/Consumer.A.VirtualTopic.@.t]", func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(virtualTopic(g, "t"), "a")
		g.Subscribe(consumerQueue(g, "A", "t")).Take("a")
	})
}

func TestAQualifiedNameBindsAQueueToAnAddress(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		first, second := g.Name("t")+"::"+g.Name("first"), g.Topic("t")+"::"+g.Name("second")
		c := g.ConnectTo(rig.Artemis)
		c.Subscribe(first).Unsubscribe()
		c.Subscribe(second, "subscription-type:MULTICAST").Unsubscribe()
		g.Restart()
		c = g.ConnectTo(rig.Artemis)
		c.Send(g.Name("t"), "to all")
		subs := []*rig.Subscription{c.Subscribe(first), g.Subscribe(g.Queue("second"))}
		for _, sub := range subs {
			sub.Take("to all")
		}
		c.Send(first, "to one")
		subs[0].Take("to one")
		c.Mark(g.Name("t"))
		subs[1].Take(rig.Marker)
	})
}

func TestAQueueStaysBoundToAnInnerWildcard(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		bound := g.Topic("a.#.z") + "::" + g.Name("q")
		g.Subscribe(bound).Disconnect()
		for range 2 {
			c := g.Connect()
			c.Send(g.Topic("a.b.y"), "other")
			c.Send(g.Topic("a.b.c.z"), "match")
			sub := g.Subscribe(bound, individual)
			sub.Take("match").Ack()
			sub.Disconnect()
			g.Restart()
		}
	})
}

func TestAnAnycastQualifiedNameConsumesTheAddressAndTheQueue(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for from, headers := range map[string][]string{g.Queue("a"): nil, g.Name("a"): {"subscription-type:ANYCAST"}} {
			sub := g.Subscribe(from+"::"+g.Name("q"), headers...)
			sub.Send(g.Topic("a"), "published")
			for _, to := range []string{g.Queue("a"), g.Queue("q"), g.Name("a") + "::" + g.Name("q")} {
				sub.Send(to, to)
				sub.Take(to)
			}
			sub.Disconnect()
		}
		same := g.Subscribe(g.Queue("q") + "::" + g.Name("q"))
		same.Send(g.Queue("q"), "once")
		same.ExpectOnly("once")
	})
}

func TestAQualifiedNameNeedsBothHalves(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, name := range []string{"a::", "::q"} {
			refuseSubscribe(g.Connect(), "empty", name)
		}
	})
}

func TestACopyGetsTheDefaultTTLOfItsQueue(t *testing.T) {
	rig.Run(t, "destinations: [{match: '/queue/Consumer.>', default_ttl: 1h}]", func(t *testing.T, g *rig.Gateway) {
		consumer := g.Subscribe("/queue/Consumer.a.VirtualTopic." + g.Name("t"))
		consumer.Send("/topic/VirtualTopic."+g.Name("t"), "a")
		if m := consumer.Take("a"); m.Headers["expires"] == "0" {
			t.Errorf("the copy does not expire: %v", m)
		}
	})
}

func TestTheQueueOfAMulticastAddressCanBeDeclared(t *testing.T) {
	rig.Run(t, "declare: ['/topic/@.a::@.q']", func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Topic("a"), "early")
		g.Subscribe(g.Name("a") + "::" + g.Name("q")).Expect("early")
	})
}
