package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func composite(parts ...string) string { return strings.Join(parts, ",") }

func TestACompositeSendReachesEachPartUnderOneID(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		subs := map[string]*rig.Subscription{}
		for _, part := range []string{g.Queue("a"), g.Queue("bare"), g.Topic("t")} {
			subs[part] = g.Subscribe(part)
		}
		c, to := g.Connect(), composite(g.Queue("a"), " "+g.Topic("t"), g.Name("bare"))
		aborted, committed := c.Begin(), c.Begin()
		c.Send(to, "aborted", aborted)
		c.Send(to, "committed", committed, "k:v")
		c.Send(to, "plain", "k:v")
		c.Do("ABORT", aborted)
		c.Do("COMMIT", committed)
		c.Send(to, "delayed", "k:v", "delivery-delay:10")
		for _, body := range []string{"plain", "committed", "delayed"} {
			ids := map[string]bool{}
			for part, sub := range subs {
				ids[sub.Take(body).Has("k:v", "destination:"+part).Headers["message-id"]] = true
			}
			if len(ids) != 1 {
				t.Errorf("%s came with the ids %v", body, ids)
			}
		}
	})
}

func TestOneBadPartRefusesTheWhole(t *testing.T) {
	onEmbedded(t, "auto_create: false\ndeclare: [/queue/@.q]", func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Queue("q"), "kept")
		for part, word := range map[string]string{"/queue/": "empty", "/elsewhere/a": "/elsewhere/a", g.Queue("typo"): "declared"} {
			g.Connect().ExpectRefusal(word, "SEND", "destination:"+composite(g.Queue("q"), part))
			refuseSubscribe(g.Connect(), word, composite(g.Queue("q"), part))
		}
		g.Connect().ExpectRefusal("wildcard", "SEND", "destination:"+composite(g.Queue("q"), g.Queue("*")))
		g.ExpectQueue(g.Queue("q"), "kept")
	})
}

func TestACompositeConsumerHasOnePrefetchAndOneCumulativeAck(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		sub := c.Subscribe(composite(g.Queue("a"), g.Queue("b"), g.Topic("t")), cumulative, "prefetch-count:3")
		var last *rig.Frame
		for _, part := range []string{g.Queue("b"), g.Topic("t"), g.Queue("a")} {
			c.Send(part, part)
			last = sub.Take(part).Has("destination:" + part)
		}
		c.Send(g.Queue("b"), "past the prefetch")
		g.ExpectQueue(g.Queue("b"), "past the prefetch")
		c.Send(g.Queue("b"), "unacknowledged")
		last.Ack()
		sub.Take("unacknowledged")
		sub.Disconnect()
		g.ExpectQueue(g.Queue("a"))
		g.ExpectQueue(g.Queue("b"), "unacknowledged#2")
	})
}

func TestNoPartOfACompositeStarves(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.SendAll(g.Queue("a"), numbered(200)...)
		c.SendAll(g.Queue("b"), numbered(200)...)
		for _, from := range []string{composite(g.Queue("a"), g.Queue("b")), g.Queue("*")} {
			sub, shares := g.Subscribe(from, individual, "prefetch-count:1"), map[string]int{}
			for range 60 {
				m := sub.Next()
				shares[m.Headers["destination"]]++
				m.Ack()
			}
			if sub.Disconnect(); shares[g.Queue("a")] < 10 || shares[g.Queue("b")] < 10 {
				t.Errorf("%s gave %v", from, shares)
			}
		}
	})
}

func TestACompositeSubscriptionIsNotDurable(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		refuseSubscribe(g.Connect(), "composite", composite(g.Topic("a"), g.Topic("b")), sharedDurable...)
	})
}
