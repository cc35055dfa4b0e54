package behaviour

import (
	"slices"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestADuplicateIsConfirmedAndNotStored(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Topic("t"), sharedDurable...).Disconnect()
		c, live := g.Connect(), g.Subscribe(g.Topic("t"))
		destinations := []string{g.Queue("q"), g.Queue("t"), g.Topic("t")}
		for _, to := range destinations {
			c.Post(to, "a", "dedupe-id:1")
			c.Post(to, "in the same read", "dedupe-id:1")
			c.Send(to, "b", "_AMQ_DUPL_ID:2")
			c.Send(to, "in another spelling", "dedupe-id:2")
			g.Connect().Send(to, "from another connection", "_AMQ_DUPL_ID:1")
		}
		live.Expect("a", "b")
		g.ExpectQueue(g.Queue("q"), "a", "b")
		c.Send(g.Topic("t"), "c", "dedupe-id:3")
		live.Take("c")

		g.Restart()
		for _, to := range destinations {
			g.Connect().Send(to, "after a restart", "dedupe-id:1")
		}
		g.ExpectQueue(g.Queue("q"))
		g.ExpectQueue(g.Queue("t"), "a", "b")
		g.Subscribe(g.Topic("t"), sharedDurable...).ExpectOnly("a", "b", "c")
	})
}

func TestConcurrentSendersStoreEachIDOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		ids, senders := numbered(600), []*rig.Client{g.Connect(), g.Connect(), g.Connect(), g.Connect()}
		// Two go in the opposite order, so that each comes to wait for another's original.
		for chunk := range slices.Chunk(ids, 50) {
			for i, c := range senders {
				for k := range chunk {
					id := chunk[[]int{k, len(chunk) - 1 - k}[i%2]]
					c.Post(g.Queue("q"), id, "dedupe-id:"+id)
				}
				c.Flush()
			}
		}
		for _, c := range senders {
			c.Sync()
		}
		sub := g.Subscribe(g.Queue("q"))
		sub.Mark(g.Queue("q"))
		rig.ExpectInAnyOrder(t, sub.UntilMarker(), ids...)
	})
}

func TestATransactionsIDsAreCheckedAtCommit(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, held := holding(g, individual, "input")
		out := g.Queue("out")
		aborted, slow := sub.Begin(), sub.Begin()
		sub.Send(out, "aborted", aborted, "dedupe-id:1")
		sub.Do("ABORT", aborted)
		sub.Send(out, "a", slow, "dedupe-id:1")
		sub.Send(out, "twice in one", slow, "dedupe-id:1")
		sub.Send(out, "overtaken", slow, "dedupe-id:2")
		held[0].Ack(slow)
		g.Connect().Send(out, "first", "dedupe-id:2")
		sub.Do("COMMIT", slow)

		onlyDuplicates := sub.Begin()
		sub.Send(out, "again", onlyDuplicates, "dedupe-id:1")
		sub.Do("COMMIT", onlyDuplicates)
		g.Restart()
		g.Connect().Send(out, "after a restart", "dedupe-id:1")
		g.ExpectQueue(out, "first", "a")
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestAnIDCountsFromTheSendAndOnlyThere(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"), individual)
		sub.Send(g.Queue("q"), "much later", "dedupe-id:1", inAnHour)
		sub.Send(g.Queue("q"), "duplicate", "dedupe-id:1")
		sub.Send(g.DeadLetters("q"), "namesake", "dedupe-id:2")
		sub.Send(g.Queue("q"), "delayed", "dedupe-id:2", "delivery-delay:10")
		sub.Take("delayed").Nack("requeue:false")
		g.ExpectQueue(g.DeadLetters("q"), "namesake", "delayed")
	})
}

func TestEachPartOfACompositeHasItsOwnIDs(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Queue("a"), "alone", "dedupe-id:1")
		c.Send(g.Queue("a")+","+g.Queue("b"), "both", "dedupe-id:1")
		c.Send(g.Queue("b"), "duplicate", "dedupe-id:1")
		g.ExpectQueue(g.Queue("a"), "alone")
		g.ExpectQueue(g.Queue("b"), "both")
	})
}

func TestADeadLetterThatIsSentBackIsNoDuplicate(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Queue("q"), "a", "dedupe-id:1")
		consumer := c.Subscribe(g.Queue("q"), individual)
		consumer.Take("a").Nack("requeue:false")
		letter := c.Subscribe(g.DeadLetters("q")).Take("a").Has("dedupe-id:1")
		c.Send(g.Queue("q"), "a", "dedupe-id:1", "dead-letter-reason:"+letter.Headers["dead-letter-reason"])
		consumer.ExpectOnly("a")
	})
}
