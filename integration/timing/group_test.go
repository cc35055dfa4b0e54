package timing

import (
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestAGroupGoesOnInOrderWhenItsRetryIsDue(t *testing.T) {
	rig.Bubble(t, "destinations: [{match: /queue/q, redelivery_delay: 40s}]", func(t *testing.T, g *rig.InMemory) {
		owner := g.Subscribe(queue, individual, "prefetch-count:1")
		owner.Send(queue, "a1", "JMSXGroupID:a")
		owner.Send(queue, "a2", "JMSXGroupID:a")
		owner.Take("a1").Nack()
		owner.Take("a1#2").Nack()
		failed := time.Now()
		owner.Disconnect()
		heir := g.Subscribe(queue)
		expectNow(t, heir)
		g.Restart()
		g.Subscribe(queue).Expect("a1#3", "a2")
		expectElapsed(t, failed, 40*time.Second)
	})
}

func TestAGroupStaysWithItsConsumerWhenAnotherSelectorEnds(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		picky := g.Subscribe(queue, "selector:special")
		picky.Send(queue, "a1", "JMSXGroupID:a", "special:true")
		picky.Take("a1")
		owner := g.Subscribe(queue, individual, "prefetch-count:1")
		owner.Send(queue, "a2", "JMSXGroupID:a")
		held, other := owner.Take("a2"), g.Subscribe(queue)
		picky.Disconnect()
		advance(time.Hour)
		owner.Send(queue, "a3", "JMSXGroupID:a")
		expectNow(t, other)
		held.Ack()
		expectNow(t, owner, "a3")
	})
}

func TestAClosedGroupDoesNotWaitForItsFormerConsumer(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		former := g.Subscribe(queue, individual, "prefetch-count:1")
		former.Send(queue, "a1", "JMSXGroupID:a")
		former.Take("a1").Ack()
		former.Send(queue, "b1", "JMSXGroupID:b")
		other := g.Subscribe(queue)
		other.Send(queue, "close", "JMSXGroupID:a", "JMSXGroupSeq:-1")
		other.Send(queue, "b2", "JMSXGroupID:b")
		other.Send(queue, "a2", "JMSXGroupID:a")
		former.Take("b1").Ack()
		former.Take("close").Ack()
		expectNow(t, former, "b2")
		expectNow(t, other, "a2")
	})
}

func TestAHeirWithANewSelectorGetsAGroupInOrder(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		owner := g.Subscribe(queue, individual, "prefetch-count:1")
		owner.Send(queue, "a1", "JMSXGroupID:a")
		owner.Take("a1")
		busy := g.Subscribe(queue, individual, "prefetch-count:1")
		busy.Send(queue, "a2", "JMSXGroupID:a")
		busy.Send(queue, "takes its credit")
		busy.Take("takes its credit")
		owner.Disconnect()
		expectNow(t, g.Subscribe(queue, "selector:x IS NULL"), "a1#2", "a2")
	})
}

func TestAGroupThatAConsumerHasPassedOverStaysInOrder(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		owner := g.Subscribe(queue, individual, "prefetch-count:1", "selector:JMSXGroupID = 'a'")
		picky := g.Subscribe(queue, individual, "prefetch-count:1", "selector:JMSXGroupID IS NULL")
		owner.Send(queue, "a1", "JMSXGroupID:a")
		owner.SendAll(queue, "p1", "p2")
		owner.Send(queue, "a2", "JMSXGroupID:a")
		passerBy := g.Subscribe(queue, "selector:JMSXGroupID = 'a'")
		expectNow(t, passerBy)
		passerBy.Disconnect()
		owner.Take("a1")
		owner.Disconnect()
		picky.Take("p1").Ack()
		picky.Take("p2")
		expectNow(t, g.Subscribe(queue), "a1#2", "a2")
	})
}
