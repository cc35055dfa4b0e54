package timing

import (
	"fmt"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestRetriesBackOffUntilTheDeadLetter(t *testing.T) {
	for name, c := range map[string]struct {
		config  string
		seconds []int
	}{
		"default": {"", []int{0, 1, 2, 4, 8, 16, 32, 60, 60}},
		"configured": {
			"destinations: [{match: /queue/q, max_deliveries: 6, redelivery_delay: 5s, redelivery_backoff: 3, redelivery_max_delay: 100s}]",
			[]int{0, 5, 15, 45, 100},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Bubble(t, c.config, func(t *testing.T, g *rig.InMemory) {
				g.Patience = time.Hour
				sub, letters := g.Subscribe(queue, individual), g.Subscribe("/queue/DLQ.q")
				sub.Send(queue, "a")
				sub.Take("a").Nack()
				for i, wait := range c.seconds {
					failed := time.Now()
					m := sub.Take(fmt.Sprint("a#", i+2))
					expectElapsed(t, failed, time.Duration(wait)*time.Second)
					expectNow(t, letters)
					m.Nack()
				}
				expectNow(t, letters, "a")
				advance(time.Hour)
				expectNow(t, sub)
			})
		})
	}
}

func TestARetryKeepsItsTimeAcrossARestart(t *testing.T) {
	rig.Bubble(t, "destinations: [{match: /queue/q, redelivery_delay: 40s}]", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue, individual)
		sub.Send(queue, "a")
		sub.Take("a").Nack()
		sub.Take("a#2").Nack()
		failed := time.Now()
		advance(10 * time.Second)
		g.Restart()
		g.Subscribe(queue).Take("a#3")
		expectElapsed(t, failed, 40*time.Second)
	})
}

func TestARetryThatIsDueReturnsToItsPlace(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		for destination, kind := range map[string][]string{queue: nil, topic: nil, "/topic/durable": durable} {
			sub := g.Subscribe(destination, append(kind, individual, "prefetch-count:1")...)
			sub.SendAll(destination, "a", "b", "c")
			sub.Take("a").Nack()
			sub.Take("a#2").Nack()
			b := sub.Take("b")
			advance(time.Minute)
			b.Ack()
			sub.Take("a#3").Ack()
			sub.Take("c")
		}
	})
}
