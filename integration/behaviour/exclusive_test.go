package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

const exclusive = "exclusive:true"

func TestAnExclusiveConsumerGetsAllUntilItLeaves(t *testing.T) {
	eachSharedSource(t, "", func(t *testing.T, to string, join func(...string) *rig.Subscription) {
		plain := join()
		active, standby := join(exclusive, individual, "prefetch-count:1"), join("activemq.exclusive:true")
		active.SendAll(to, "a", "b", "c")
		active.Take("a").Ack()
		active.Take("b")
		active.Drop()
		standby.ExpectOnly("b#2", "c")
		standby.Disconnect()
		plain.ExpectOnly()
	})
}

func TestTheExclusiveConsumerOfTheHighestPriorityIsActive(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Queue("q"), "x-priority:9")
		low := g.Subscribe(g.Queue("q"), exclusive, "activemq.priority:1")
		low.ExpectOnly()
		high := g.Subscribe(g.Queue("q"), exclusive, "activemq.priority:5")
		high.SendAll(g.Queue("q"), numbered(6)...)
		high.ExpectOnly(numbered(6)...)
		high.Unsubscribe()
		low.ExpectOnly()
	})
}

func TestAnExclusiveConsumerTakesOverGroups(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		former := g.Subscribe(g.Queue("q"), individual)
		sendGrouped(former.Client, g.Queue("q"), "a1")
		former.Take("a1").Ack()
		sub := g.Subscribe(g.Queue("q"), exclusive)
		sendGrouped(sub.Client, g.Queue("q"), "a2")
		sub.ExpectOnly("a2")
	})
}

func TestConsumersOfHigherPriorityAreServedWhileTheyHaveCredit(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, spelling := range []string{"activemq.priority", "x-priority"} {
			queue := g.Queue(spelling)
			low := g.Subscribe(queue)
			// A selector of its own must not keep it from being compared with the others.
			high := g.Subscribe(queue, spelling+":10", individual, "prefetch-count:2", "selector:unwanted IS NULL")
			middle := g.Subscribe(queue, spelling+":5", individual, "prefetch-count:1")
			low.SendAll(queue, "a", "b", "c", "d")
			held := high.Expect("a", "b")
			middle.Take("c")
			low.Take("d")
			held[0].Ack()
			low.Send(queue, "unwanted", "unwanted:true")
			low.Send(queue, "e")
			high.Take("e")
			low.ExpectOnly("unwanted")
		}
	})
}
