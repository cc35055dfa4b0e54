package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestAQueueKeepsEachSendersOrder(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, bodies := g.Subscribe(g.Queue("q")), numbered(2000)
		senders := map[string]*rig.Client{"a": g.Connect(), "b": g.Connect()}
		for _, body := range bodies {
			for name, sender := range senders {
				sender.Post(g.Queue("q"), body, "sender:"+name)
			}
		}
		senders["a"].Sync()
		senders["b"].Sync()
		got := map[string][]*rig.Frame{}
		for range 2 * len(bodies) {
			m := sub.Next()
			got[m.Headers["sender"]] = append(got[m.Headers["sender"]], m)
		}
		expectLabels(t, got["a"], bodies...)
		expectLabels(t, got["b"], bodies...)
		sub.ExpectOnly()
	})
}

func TestCompetingConsumersGetEachMessageOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		var consumers []*rig.Subscription
		for range 3 {
			consumers = append(consumers, g.Subscribe(g.Queue("q"), individual, "prefetch-count:1"))
		}
		g.Connect().SendAll(g.Queue("q"), numbered(30)...)
		expectShared(t, consumers, numbered(30))
	})
}

func TestPrefetchBoundsWhatIsUnacknowledged(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for header, prefetch := range map[string]int{"prefetch-count:2": 2, "activemq.prefetchSize:3": 3, "default:": 1000} {
			bodies := numbered(prefetch + 3)
			g.Connect().SendAll(g.Queue("q"), bodies...)
			sub := g.Subscribe(g.Queue("q"), individual, header)
			held := sub.Expect(bodies[:prefetch]...)
			held[1].Ack()
			last := sub.Take(bodies[prefetch])
			g.ExpectQueue(g.Queue("q"), bodies[prefetch+1:]...)
			for _, m := range append(held, last) {
				sub.Write("ACK", "", m.AckHeaders()...)
			}
			sub.Disconnect()
		}
	})
}

func TestPrefetchDoesNotApplyToAutoAcknowledgement(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().SendAll(g.Queue("q"), "a", "b", "c")
		g.Subscribe(g.Queue("q"), "prefetch-count:1").ExpectOnly("a", "b", "c")
	})
}

func TestAQueueAndATopicOfOneNameAreDifferent(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Topic("x"))
		sub.Send(g.Queue("x"), "queued")
		sub.Send(g.Topic("x"), "published")
		sub.ExpectOnly("published")
		g.ExpectQueue(g.Queue("x"), "queued")
	})
}

func TestABareNameIsAQueueUnlessATypeSaysOtherwise(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		bare := strings.TrimPrefix(g.Queue("x"), "/queue/")
		sub := g.Subscribe(bare, "subscription-type:MULTICAST")
		sub.Send(bare, "a")
		sub.Send(bare, "b", "destination-type:MULTICAST")
		sub.Send(bare, "c")
		sub.Send(bare, "d", "destination-type:ANYCAST")
		sub.Take("b").Has("destination:" + g.Topic("x"))
		g.ExpectQueue(g.Queue("x"), "a", "c", "d")
	})
}

func TestASubscriptionNeedsNoID(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, version := range versions {
			c, queue := g.Connect("accept-version:"+version), g.Queue(version)
			c.Send(queue, "a")
			c.Do("SUBSCRIBE", "destination:"+queue, cumulative)
			c.Read().Has("destination:" + queue).Ack()
			c.Do("UNSUBSCRIBE", "destination:"+queue)
			c.Send(queue, "b")
			g.ExpectQueue(queue, "b")
		}
	})
}

func TestDurableOnAQueueChangesNothing(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Queue("q"), "a")
		g.Subscribe(g.Queue("q"), "durable:true").ExpectOnly("a")
	})
}
