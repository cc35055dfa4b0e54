package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestACommitAppliesSendsAndAcksOnSeveralDestinations(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		worker, got := holding(g, individual, "order", "untouched")
		watcher := g.Subscribe(g.Topic("t"))
		tx := worker.Begin()
		got[0].Ack(tx)
		worker.Send(g.Queue("left"), "1", tx)
		worker.Send(g.Queue("right"), "2", tx)
		worker.Send(g.Topic("t"), "3", tx)
		worker.Send(g.Queue("left"), "4", tx)
		g.ExpectQueue(g.Queue("left"))
		watcher.ExpectOnly()

		worker.Do("COMMIT", tx)
		watcher.ExpectOnly("3")
		g.Restart()
		g.ExpectQueue(g.Queue("left"), "1", "4")
		g.ExpectQueue(g.Queue("right"), "2")
		g.ExpectQueue(g.Queue("q"), "untouched#2")
	})
}

func TestAbortDropsSendsAndLeavesAcksPending(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a", "b")
		tx := sub.Begin()
		got[0].Ack(tx)
		got[1].Ack(tx)
		sub.Send(g.Queue("out"), "dropped", tx)
		sub.Do("ABORT", tx)
		sub.Mark(g.Queue("q"))
		sub.Take(rig.Marker).Ack()
		got[0].Ack()
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "b#2")
		g.ExpectQueue(g.Queue("out"))
	})
}

func TestAbortWithRequeueDeliversAgain(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, cumulative, "a", "b", "c")
		tx := sub.Begin()
		got[1].Ack(tx)
		sub.Send(g.Queue("out"), "dropped", tx)
		sub.Do("ABORT", tx, "requeue:true")
		sub.ExpectOnly("a#2", "b#2")
		g.ExpectQueue(g.Queue("out"))
	})
}

func TestANackInATransactionWaitsForTheCommit(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a", "b")
		tx := sub.Begin()
		got[0].Nack(tx)
		got[1].Nack(tx, "requeue:false")
		sub.ExpectOnly()
		g.ExpectQueue(g.DeadLetters("q"))
		sub.Do("COMMIT", tx)
		sub.ExpectOnly("a#2")
		g.ExpectQueue(g.DeadLetters("q"), "b")
	})
}

func TestTheEndOfAConnectionRollsBack(t *testing.T) {
	for name, end := range map[string]func(*rig.Gateway, *rig.Client){
		"disconnect": func(_ *rig.Gateway, c *rig.Client) { c.Disconnect() },
		"lost":       func(_ *rig.Gateway, c *rig.Client) { c.Drop() },
		"error":      func(_ *rig.Gateway, c *rig.Client) { c.ExpectRefusal("destination", "SEND") },
		"restart":    func(g *rig.Gateway, _ *rig.Client) { g.Restart() },
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
				sub, got := holding(g, individual, "a", "b")
				tx := sub.Begin()
				got[0].Ack(tx)
				sub.Send(g.Queue("q"), "dropped", tx)
				end(g, sub.Client)
				g.ExpectQueue(g.Queue("q"), "a#2", "b#2")
			})
		})
	}
}

func TestTransactionsAreIndependentAndTakeEffectInCommitOrder(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, other := g.Connect(), g.Connect()
		first, second, third := c.Begin(), c.Begin(), c.Begin()
		other.Do("BEGIN", first)
		other.Send(g.Queue("q"), "never", first)
		c.Post(g.Queue("q"), "first", first)
		c.Post(g.Queue("q"), "second", second)
		c.Post(g.Queue("q"), "third", third)
		c.Post(g.Queue("q"), "before")
		c.Write("COMMIT", "", third)
		c.Write("ABORT", "", second)
		c.Post(g.Queue("q"), "between")
		c.Write("COMMIT", "", first)
		c.Write("BEGIN", "", first)
		c.Do("COMMIT", first)
		g.ExpectQueue(g.Queue("q"), "before", "third", "between", "first")
	})
}

// Otherwise a transaction larger than the prefetch could never finish.
func TestAnAckInATransactionReturnsCredit(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().SendAll(g.Queue("q"), "a", "b")
		sub := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		tx := sub.Begin()
		sub.Take("a").Ack(tx)
		sub.Take("b").Ack(tx)
		sub.Do("COMMIT", tx)
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestATransactionOutlivesItsConsumer(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "committed", "aborted")
		first, second := sub.Begin(), sub.Begin()
		got[0].Ack(first)
		got[1].Ack(second)
		sub.Unsubscribe()
		g.ExpectQueue(g.Queue("q"))
		sub.Do("COMMIT", first)
		sub.Do("ABORT", second)
		g.ExpectQueue(g.Queue("q"), "aborted#2")
	})
}

func TestATransactedPublishFansOutAtTheCommit(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		tx := c.Begin()
		c.Send(g.Topic("t"), "a", tx)
		sub := g.Subscribe(g.Topic("t"))
		c.Do("COMMIT", tx)
		sub.ExpectOnly("a")
	})
}

func TestATransactionMustBeOpenAndOpenedOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, command := range []string{"SEND", "ACK", "NACK", "COMMIT", "ABORT"} {
			g.Connect().ExpectRefusal("ghost", command, "transaction:ghost", "destination:"+g.Queue("q"), "id:1")
		}
		c := g.Connect()
		c.ExpectRefusal("already", "BEGIN", c.Begin())
		c = g.Connect()
		tx := c.Begin()
		c.Do("COMMIT", tx)
		c.ExpectRefusal("transaction", "COMMIT", tx)
		g.ExpectQueue(g.Queue("q"))
	})
}
