package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

const noLocal = "no-local:true"

func TestNoLocalSkipsOnlyWhatItsOwnConnectionPublished(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, topic := g.Connect(), g.Topic("t")
		deaf := []*rig.Subscription{c.Subscribe(topic, noLocal), c.Subscribe(g.Topic("*"), "activemq.noLocal:true", "selector:k IS NULL")}
		hearing := []*rig.Subscription{c.Subscribe(topic, "no-local:false"), g.Subscribe(topic, noLocal)}
		tx := c.Begin()
		c.Send(topic, "own")
		c.Send(topic, "committed", tx)
		c.Do("COMMIT", tx)
		c.Send(topic, "delayed", "delivery-delay:10")
		for _, sub := range hearing {
			sub.Expect("own", "committed", "delayed")
		}
		g.Connect().Send(topic, "foreign")
		for _, sub := range deaf {
			sub.Take("foreign")
		}
	})
}

func TestNoLocalLeavesAQueuesMessagesToOthers(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"), noLocal)
		sub.Send(g.Queue("q"), "own")
		g.Connect().Send(g.Queue("q"), "foreign")
		sub.Take("foreign")
		g.Subscribe(g.Queue("q"), noLocal).Take("own")
	})
}

func TestADurableNoLocalGoesByClientID(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		kind := with(durable, noLocal)
		g.Connect("client-id:shop").Subscribe(g.Topic("t"), kind...).Disconnect()
		g.Restart()
		c := g.Connect("client-id:shop")
		c.Send(g.Topic("t"), "own")
		g.Connect("client-id:other").Send(g.Topic("t"), "foreign")
		g.Connect().Send(g.Topic("t"), "anonymous")
		sub := c.Subscribe(g.Topic("t"), kind...)
		sub.Expect("foreign", "anonymous")
		sub.Unsubscribe()

		// Another no-local makes another subscription (§8.3.3).
		g.Connect().Send(g.Topic("t"), "dropped with the old one")
		c.Subscribe(g.Topic("t"), durable...).ExpectOnly()
	})
}

func TestNoLocalAddsNoHeader(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect("client-id:shop")
		c.Subscribe(g.Topic("t"), noLocal)
		other := g.Subscribe(g.Topic("t"))
		c.Send(g.Topic("t"), "a")
		m := other.Take("a")
		for _, name := range []string{"destination", "subscription", "message-id", "timestamp", "expires", "priority", "persistent", "redelivered", "JMSXDeliveryCount"} {
			delete(m.Headers, name)
		}
		if len(m.Headers) > 0 {
			t.Errorf("the message also has %q", m.Headers)
		}
	})
}
