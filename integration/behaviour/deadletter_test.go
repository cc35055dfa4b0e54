package behaviour

import (
	"fmt"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestTheTenthFailureMakesADeadLetter(t *testing.T) {
	rig.Run(t, rig.Policy("redelivery_delay: 0"), func(t *testing.T, g *rig.Gateway) {
		headers := []string{"k:v", "priority:6", "correlation-id:c"}
		sub := g.Subscribe(g.Queue("q"), individual)
		sub.Send(g.Queue("q"), "poison", with(headers, "expires:"+epochMillis(time.Now().Add(time.Hour)))...)
		first := sub.Take("poison")
		first.Nack()
		for count := 2; count <= 10; count++ {
			sub.Take(fmt.Sprint("poison#", count)).Nack()
		}
		sub.ExpectOnly()
		g.Restart()
		letter := g.ExpectQueue(g.DeadLetters("q"), "poison")[0].Has(headers...).Has(
			"original-destination:"+g.Queue("q"), "destination:"+g.DeadLetters("q"), "expires:0",
			"message-id:"+first.Headers["message-id"], "timestamp:"+first.Headers["timestamp"])
		if letter.Headers["dead-letter-reason"] == "" {
			t.Errorf("no reason in %v", letter)
		}
	})
}

func TestNackWithoutRequeueGoesToTheConfiguredQueueAtOnce(t *testing.T) {
	rig.Run(t, rig.Policy("dead_letter: /queue/@.failed"), func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, cumulative, "a", "b", "c")
		got[1].Nack("requeue:false")
		sub.ExpectOnly()
		g.ExpectQueue(g.Queue("failed"), "a", "b")
	})
}

func TestADeadLetterIsNotDeadLetteredAgain(t *testing.T) {
	rig.Run(t, rig.Policy("max_deliveries: 1, redelivery_delay: 0"), func(t *testing.T, g *rig.Gateway) {
		_, got := holding(g, individual, "a")
		got[0].Nack()
		letters := g.Subscribe(g.DeadLetters("q"), individual)
		letters.Take("a").Nack()
		letters.Take("a#2").Nack("requeue:false")
		letters.Take("a#3").Has("original-destination:" + g.Queue("q"))
	})
}

func TestOnlyTheFailingSubscriptionsCopyIsDeadLettered(t *testing.T) {
	rig.Run(t, rig.Policy("max_deliveries: 1"), func(t *testing.T, g *rig.Gateway) {
		bystander := g.Subscribe(g.Topic("t"))
		for _, kind := range [][]string{nil, shared, sharedDurable} {
			sub := g.Subscribe(g.Topic("*"), with(kind, individual)...)
			sub.Send(g.Topic("t"), "a")
			sub.Take("a").Nack()
			sub.Disconnect()
			g.ExpectQueue(g.DeadLetters("t"), "a")[0].Has("original-destination:" + g.Topic("t"))
		}
		bystander.ExpectOnly("a", "a", "a")
	})
}

func TestWhatCountsAsAFailure(t *testing.T) {
	rollBack := func(headers ...string) func(*rig.Gateway, *rig.Subscription, *rig.Frame) {
		return func(_ *rig.Gateway, sub *rig.Subscription, oldest *rig.Frame) {
			tx := sub.Begin()
			oldest.Ack(tx)
			sub.Do("ABORT", with(headers, tx)...)
			sub.Disconnect()
		}
	}
	for name, c := range map[string]struct {
		end    func(*rig.Gateway, *rig.Subscription, *rig.Frame)
		blamed bool
	}{
		"rollback":        {rollBack("requeue:true"), true},
		"plain abort":     {rollBack(), false},
		"lost connection": {func(_ *rig.Gateway, s *rig.Subscription, _ *rig.Frame) { s.Drop() }, true},
		"lost in a transaction": {func(_ *rig.Gateway, s *rig.Subscription, oldest *rig.Frame) {
			oldest.Ack(s.Begin())
			s.Drop()
		}, true},
		"disconnect":  {func(_ *rig.Gateway, s *rig.Subscription, _ *rig.Frame) { s.Disconnect() }, false},
		"unsubscribe": {func(_ *rig.Gateway, s *rig.Subscription, _ *rig.Frame) { s.Unsubscribe(); s.Drop() }, false},
		"restart":     {func(g *rig.Gateway, _ *rig.Subscription, _ *rig.Frame) { g.Restart() }, false},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, rig.Policy("max_deliveries: 1"), func(t *testing.T, g *rig.Gateway) {
				sub, got := holding(g, individual, "oldest", "prefetched")
				c.end(g, sub, got[0])
				if c.blamed {
					g.ExpectQueue(g.Queue("q"), "prefetched#2")
					g.ExpectQueue(g.DeadLetters("q"), "oldest")
				} else {
					g.ExpectQueue(g.Queue("q"), "oldest#2", "prefetched#2")
					g.ExpectQueue(g.DeadLetters("q"))
				}
			})
		})
	}
}

func TestAClientThatCrashesOnAMessageGetsPastIt(t *testing.T) {
	rig.Run(t, rig.Policy("max_deliveries: 2"), func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "fine", "poison", "innocent")
		got[0].Ack()
		sub.Close()
		sub = g.Subscribe(g.Queue("q"), individual)
		sub.Expect("poison#2", "innocent#2")
		sub.Close()
		g.Subscribe(g.DeadLetters("q")).Take("poison")
		g.Subscribe(g.Queue("q")).Take("innocent#3")
	})
}

func TestARetryThatWaitsHoldsBackNothingElse(t *testing.T) {
	rig.Run(t, rig.Policy("redelivery_delay: 1h"), func(t *testing.T, g *rig.Gateway) {
		g.Connect().SendAll(g.Queue("q"), "a", "b")
		sub := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		sub.Take("a").Nack()
		sub.Take("a#2").Nack()
		sub.Take("b").Ack()
		g.Restart()
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestFailuresAddUpAcrossRestarts(t *testing.T) {
	rig.Run(t, rig.Policy("max_deliveries: 3, redelivery_delay: 10ms"), func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Queue("q"), "a")
		for _, label := range []string{"a", "a#2", "a#3"} {
			sub := g.Subscribe(g.Queue("q"), individual)
			m := sub.Take(label)
			sub.Unsubscribe()
			m.Nack()
			g.Restart()
		}
		g.ExpectQueue(g.DeadLetters("q"), "a")
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestTheFirstMatchingRuleWins(t *testing.T) {
	const config = `destinations:
  - {match: /queue/@.orders.*, max_deliveries: 2}
  - {match: /queue/@.>, max_deliveries: 1}`
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		for name, deliveries := range map[string][]string{"orders.new": {"a", "a#2"}, "orders.new.eu": {"a"}} {
			sub := g.Subscribe(g.Queue(name), individual)
			sub.Send(g.Queue(name), "a")
			for _, label := range deliveries {
				sub.Take(label).Nack()
			}
			g.ExpectQueue(g.DeadLetters(name), "a")
		}
	})
}
