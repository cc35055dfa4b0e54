package timing

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestDelaysOfAnyLengthAreExact(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		delays := []time.Duration{
			time.Millisecond, 999 * time.Millisecond, time.Second, 1001 * time.Millisecond, 4 * time.Second,
			63_500 * time.Millisecond, 30 * time.Minute, 5*time.Hour + 7*time.Millisecond, 3 * day, 15 * day,
		}
		g.Patience = 20 * day
		sub, sent := g.Subscribe(queue), time.Now()
		for i := range delays {
			delay := delays[len(delays)-1-i]
			sub.Send(queue, delay.String(), millis("delivery-delay", delay))
		}
		for _, delay := range delays {
			sub.Take(delay.String())
			expectElapsed(t, sent, delay)
		}
	})
}

func TestADeliveryTimeHoldsAcrossRestarts(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sent := time.Now()
		g.Connect().Send(queue, "a", dueAt(sent.Add(6*time.Hour)))
		for _, downtime := range []time.Duration{time.Second, 4 * time.Hour, 0} {
			advance(10 * time.Minute)
			g.Stop()
			advance(downtime)
			g.Start()
		}
		g.Patience = day
		sub := g.Subscribe(queue)
		sub.Take("a")
		expectElapsed(t, sent, 6*time.Hour)
		advance(6 * time.Hour)
		expectNow(t, sub)
	})
}

func TestMessagesWithOneDelayKeepTheirOrder(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue)
		var bodies []string
		for i := range 600 {
			bodies = append(bodies, strconv.Itoa(i))
			sub.Post(queue, bodies[i], "delivery-delay:21300")
			if i%20 == 0 {
				sub.Flush()
				advance(333 * time.Millisecond)
			}
		}
		sub.Expect(bodies...)
	})
}

func dueAt(at time.Time) string { return "delivery-time:" + strconv.FormatInt(at.UnixMilli(), 10) }

// A JMS client sends a time, so what remains of one delay varies, and with it the way down the ladder.
func TestMoreThanFitsInMemoryKeepsItsOrder(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub, padding := g.Subscribe(queue), "padding:"+strings.Repeat("x", 4000)
		var bodies []string
		for round := range 20 {
			due := dueAt(time.Now().Add(time.Duration(5000-round%2) * time.Millisecond))
			for range 400 {
				bodies = append(bodies, strconv.Itoa(len(bodies)))
				sub.Post(queue, bodies[len(bodies)-1], due, padding)
			}
			sub.Sync()
			advance(time.Millisecond)
		}
		sub.Expect(bodies...)
	})
}

func TestAMessageThatIsReadLateOvertakesNoEarlierOne(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub, due := g.Subscribe(queue), dueAt(time.Now().Add(50*time.Millisecond))
		sub.Send(queue, "first", due)
		g.Faults.RefuseSendsTo(queue)
		advance(100 * time.Millisecond)
		g.Faults.Inject(nil)
		sub.Send(queue, "second", due)
		sub.Expect("first", "second")
	})
}

func TestWhatFellDueDuringAStopComesInTheOrderOfItsTimes(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		c := g.Connect()
		for _, delay := range []time.Duration{time.Hour, 2 * time.Second, time.Minute, 500 * time.Millisecond} {
			c.Send(queue, delay.String(), millis("delivery-delay", delay))
		}
		g.Stop()
		advance(day)
		g.Start()
		expectNow(t, g.Subscribe(queue), "500ms", "2s", "1m0s", "1h0m0s")
	})
}

func TestInATransactionTheClocksStartAtTheSend(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub, sent := g.Subscribe(queue), time.Now()
		tx := sub.Begin()
		sub.Send(queue, "long", tx, "delivery-delay:30000")
		sub.Send(queue, "short", tx, "delivery-delay:5000")
		sub.Send(queue, "expired", tx, "expiration:5000")
		advance(10 * time.Second)
		expectNow(t, sub)
		sub.Do("COMMIT", tx)
		expectNow(t, sub, "short")
		sub.Take("long")
		expectElapsed(t, sent, 30*time.Second)
	})
}

func TestTheSpellingOfADelayChoosesItsAudience(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		c := g.Subscribe(topic, durable...)
		c.Send(topic, "when sent", "delivery-delay:60000")
		c.Send(topic, "when due", "AMQ_SCHEDULED_DELAY:61000")
		c.Subscribe(topic, "durable-subscription-name:younger")
		g.Restart()
		older, younger, plain := g.Subscribe(topic, durable...), g.Subscribe(topic, "durable-subscription-name:younger"), g.Subscribe(topic)
		advance(2 * time.Minute)
		expectNow(t, older, "when sent", "when due")
		expectNow(t, younger, "when due")
		expectNow(t, plain, "when due")
	})
}
