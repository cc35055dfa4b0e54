package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

const smallMemory = "limits: {memory: 4MiB}\n"

// padded makes bodies that differ from each other all the way through.
func padded(count, size int) []string {
	bodies := numbered(count)
	for i, body := range bodies {
		bodies[i] = strings.Repeat(body+" ", size/(len(body)+1)+1)[:size]
	}
	return bodies
}

func again(bodies []string) (labels []string) {
	for _, body := range bodies {
		labels = append(labels, body+"#2")
	}
	return labels
}

// Its acknowledgements are behind its sends, so holding the sends back would be a deadlock.
func TestAPublisherCanConsumeItsOwnTopic(t *testing.T) {
	rig.Run(t, "limits: {memory: 32MiB}", func(t *testing.T, g *rig.Gateway) {
		sub, bodies := g.Subscribe(g.Topic("t"), individual, "prefetch-count:10"), padded(1000, 8<<10)
		for range 5 {
			for _, body := range bodies {
				sub.Post(g.Topic("t"), body)
			}
			for _, body := range bodies {
				sub.Write("ACK", "", sub.Take(body).AckHeaders()...)
			}
		}
		sub.ExpectOnly()
	})
}

// On a broker the publisher is not held back, so the gateway falls behind the topic.
func TestASlowSubscriberKeepsNoOtherFromJoining(t *testing.T) {
	rig.RunOn(t, rig.Brokers(), smallMemory, func(t *testing.T, g *rig.Gateway) {
		slow, bodies := g.Subscribe(g.Topic("t"), individual, "prefetch-count:1"), padded(500, 16<<10)
		c := g.Connect()
		c.SendAll(g.Topic("t"), bodies...)
		late := g.Subscribe(g.Topic("t"))
		c.Send(g.Topic("t"), "new")
		late.Take("new")
		for _, body := range append(bodies, "new") {
			slow.Write("ACK", "", slow.Take(body).AckHeaders()...)
		}
	})
}

func TestABacklogLargerThanMemoryComesOutWholeTwice(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		bodies := padded(400, 30<<10)
		sub := g.Subscribe(g.Queue("q"), cumulative)
		g.Connect().SendAll(g.Queue("q"), bodies...)
		sub.Expect(bodies...)[len(bodies)-1].Nack()
		sub.ExpectOnly(again(bodies)...)
	})
}

func TestTheLargestBodySurvivesARestart(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		body := padded(1, g.Backend.LargestBody)[0]
		g.Connect().Send(g.Queue("q"), body)
		g.Restart()
		g.ExpectQueue(g.Queue("q"), body)
	})
}

func TestLargeBodiesSurviveEveryMove(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		bodies := padded(6, min(1<<20, g.Backend.LargestBody))
		g.Subscribe(g.Topic("t"), sharedDurable...).Disconnect()
		c := g.Connect()
		for _, body := range bodies {
			c.Send(g.Topic("t"), body, "delivery-delay:1")
		}
		g.Restart()
		sub := g.Subscribe(g.Topic("t"), with(sharedDurable, cumulative)...)
		sub.Expect(bodies...)[len(bodies)-1].Nack("requeue:false")
		g.Restart()
		g.ExpectQueue(g.DeadLetters("t"), bodies...)
	})
}

func TestPriorityAndSelectorsWorkOnABacklogLargerThanMemory(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		c, bodies := g.Connect(), padded(300, 30<<10)
		c.SendAll(g.Queue("q"), bodies[2:]...)
		c.Send(g.Queue("q"), bodies[1], "priority:9")
		c.Send(g.Queue("q"), bodies[0], "wanted:true")
		g.Subscribe(g.Queue("q"), "selector:wanted").Take(bodies[0])
		g.ExpectQueue(g.Queue("q"), bodies[1:]...)
	})
}

func TestAConsumerThatDoesNotReadHoldsUpNoSender(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		bodies := padded(200, 64<<10)
		idle := g.Subscribe(g.Topic("t"), sharedDurable...)
		g.Connect().SendAll(g.Topic("t"), bodies...)
		idle.ExpectOnly(bodies...)
	})
}
