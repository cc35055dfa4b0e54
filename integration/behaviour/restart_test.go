package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestAcknowledgementsOutOfOrderSurviveARestart(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, numbered(900)...)
		var left []string
		for i, m := range got {
			if i%7 == 0 {
				left = append(left, m.Body+"#2")
			} else {
				sub.Write("ACK", "", m.AckHeaders()...)
			}
		}
		sub.Sync()
		g.Restart()
		g.Connect().Send(g.Queue("q"), "new")
		g.Restart()
		g.ExpectQueue(g.Queue("q"), append(left, "new")...)
		g.Restart()
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestOnlyPersistentMessagesMustSurviveARestart(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Queue("q"), "a")
		c.Send(g.Queue("q"), "transient", "persistent:false")
		c.Send(g.Queue("q"), "b")
		g.Restart()
		sub := g.Subscribe(g.Queue("q"))
		sub.Take("a")
		next := sub.Next()
		if next.Label() == "transient" && !g.Backend.ForgetsNonPersistent {
			next = sub.Next()
		}
		expectLabels(t, []*rig.Frame{next}, "b")
	})
}

func TestNonDurableSubscriptionsEndWithTheGateway(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Topic("t"), with(shared, individual)...)
		sub.Send(g.Topic("t"), "a")
		sub.Take("a")
		g.Restart()
		g.Subscribe(g.Topic("t"), shared...).ExpectOnly()
	})
}

func TestAShutdownConfirmsAllThatItStores(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, bodies := g.Connect(), numbered(2000)
		for _, body := range bodies {
			c.Post(g.Queue("q"), body, "receipt:"+body)
		}
		c.Flush()
		g.Restart()
		confirmed := c.Replies()
		for i, reply := range confirmed {
			if reply.Command != "RECEIPT" {
				t.Fatalf("got %v, after which stock clients do not reconnect", reply)
			}
			reply.Has("receipt-id:" + bodies[i])
		}
		g.ExpectQueue(g.Queue("q"), bodies[:len(confirmed)]...)
	})
}
