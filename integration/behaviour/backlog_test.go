package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func expectFull(g *rig.Gateway, destination string, headers ...string) {
	g.Connect().ExpectRefusal("max_backlog", "SEND", with(headers, "destination:"+destination)...)
}

func TestAQueueTakesExactlyItsMaxBacklog(t *testing.T) {
	rig.Run(t, rig.Policy("max_backlog: 3"), func(t *testing.T, g *rig.Gateway) {
		queue := g.Queue("q")
		g.Connect().SendAll(queue, "a", "b", "c")
		expectFull(g, queue)
		g.Restart()
		expectFull(g, queue, "persistent:false")
		g.Connect().Send(g.Queue("other"), "has its own count")

		sub := g.Subscribe(queue, individual)
		held := sub.Expect("a", "b", "c")
		expectFull(g, queue)
		held[1].Ack()
		held[2].Nack("requeue:false")
		sub.SendAll(queue, "d", "e")
		expectFull(g, queue)
		sub.Expect("d", "e")
		sub.Disconnect()
		g.Restart()
		expectFull(g, queue)
		expectBodies(t, g.Connect().Browse(queue), "a", "d", "e")
	})
}

func TestSendsThatDoNotWaitAreConfirmedUpToTheLimit(t *testing.T) {
	rig.Run(t, rig.Policy("max_backlog: 100"), func(t *testing.T, g *rig.Gateway) {
		senders := []*rig.Client{g.Connect(), g.Connect(), g.Connect()}
		for i, c := range senders {
			for _, n := range numbered(101) {
				body := string(rune('a'+i)) + n
				c.Post(g.Queue("q"), body, "receipt:"+body)
			}
			c.Flush()
		}
		var confirmed []string
		for _, c := range senders {
			for reply := c.Reply(); reply.Command == "RECEIPT"; reply = c.Reply() {
				confirmed = append(confirmed, reply.Headers["receipt-id"])
			}
		}
		if len(confirmed) != 100 {
			t.Errorf("%d sends were confirmed", len(confirmed))
		}
		rig.ExpectInAnyOrder(t, g.Connect().Browse(g.Queue("q")), confirmed...)
	})
}

func TestAFullDurableSubscriptionRefusesWhatItWouldTake(t *testing.T) {
	rig.Run(t, rig.Policy("max_backlog: 2"), func(t *testing.T, g *rig.Gateway) {
		topic, kind := g.Topic("t"), with(sharedDurable, "selector:unwanted IS NULL", individual)
		g.Subscribe(topic, kind...).Disconnect()
		live := g.Subscribe(topic)
		live.SendAll(topic, "a", "b")
		expectFull(g, topic)
		live.Send(topic, "unwanted", "unwanted:true")
		live.Expect("a", "b", "unwanted")
		g.Restart()
		expectFull(g, topic)

		sub := g.Subscribe(topic, kind...)
		sub.Expect("a", "b")[0].Ack()
		sub.Send(topic, "c")
		sub.Take("c")
		expectFull(g, topic)
		sub.Unsubscribe(named)
		sub.SendAll(topic, numbered(5)...)
	})
}

func TestATransactionThatDoesNotFitChangesNothing(t *testing.T) {
	rig.Run(t, "destinations: [{match: /queue/@.out, max_backlog: 2}]", func(t *testing.T, g *rig.Gateway) {
		sub, held := holding(g, individual, "input")
		out, aborted, tx := g.Queue("out"), sub.Begin(), sub.Begin()
		sub.Send(out, "takes no room", aborted)
		sub.Do("ABORT", aborted)
		sub.Send(out, "a")
		held[0].Ack(tx)
		for _, to := range []string{g.Queue("q"), out, out} {
			sub.Post(to, "refused", tx)
		}
		sub.Write("COMMIT", "", tx, "receipt:r")
		sub.ExpectError("max_backlog")
		g.ExpectQueue(g.Queue("q"), "input#2")

		c := g.Connect()
		tx = c.Begin()
		c.Send(out, "b", tx)
		c.Do("COMMIT", tx)
		expectLabels(t, c.Browse(out), "a", "b")
	})
}

func TestAFullQueueRefusesEachWayToIt(t *testing.T) {
	rig.Run(t, "destinations: [{match: '/queue/Consumer.Full.>', max_backlog: 1}]", func(t *testing.T, g *rig.Gateway) {
		full := consumerQueue(g, "Full", "t")
		sub := g.Subscribe(full, individual)
		sub.Send(virtualTopic(g, "t"), "a")
		sub.Take("a")
		expectFull(g, virtualTopic(g, "t"))
		expectFull(g, composite(g.Queue("q"), full))
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestMaxBacklogAndDuplicateIDsTogether(t *testing.T) {
	rig.Run(t, rig.Policy("max_backlog: 1"), func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"), individual)
		sub.Send(g.Queue("q"), "a", "dedupe-id:a")
		sub.Send(g.Queue("q"), "a duplicate needs no room", "dedupe-id:a")
		expectFull(g, g.Queue("q"), "dedupe-id:b")
		sub.Take("a").Ack()
		sub.Send(g.Queue("q"), "a refused id is not used up", "dedupe-id:b")
		sub.Take("a refused id is not used up")
	})
}

func TestWhatWasAcceptedIsNotLostToAFullQueue(t *testing.T) {
	rig.Run(t, "destinations: [{match: /queue/DLQ.>, max_backlog: 1}, {match: /queue/@.>, max_backlog: 2}]", func(t *testing.T, g *rig.Gateway) {
		sub, held := holding(g, cumulative, "a", "b")
		held[1].Nack("requeue:false")
		g.Subscribe(g.DeadLetters("q"), individual).Expect("a", "b")
		sub.Send(g.Queue("q"), "delayed", "delivery-delay:50")
		sub.Send(g.Queue("q"), "c")
		rig.ExpectInAnyOrder(t, takeAny(sub, 2), "c", "delayed")
	})
}
