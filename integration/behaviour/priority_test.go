package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

// sendByPriority sends each body with its first character as the priority.
func sendByPriority(c *rig.Client, destination string, bodies ...string) {
	for _, body := range bodies {
		c.Post(destination, body, "priority:"+body[:1])
	}
	c.Sync()
}

func TestWaitingMessagesGoByPriorityAndThenByAge(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sendByPriority(g.Connect(), g.Queue("q"), "4a", "0", "9a", "4b", "5")
		g.Restart()
		sendByPriority(g.Connect(), g.Queue("q"), "9b", "1")
		g.ExpectQueue(g.Queue("q"), "9a", "9b", "5", "4a", "4b", "1", "0")
	})
}

func TestAHighPriorityOvertakesAWholeWindow(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, bodies := g.Connect(), numbered(9_990)
		c.SendAll(g.Queue("q"), bodies...)
		c.Send(g.Queue("q"), "urgent", "priority:5")
		g.ExpectQueue(g.Queue("q"), with([]string{"urgent"}, bodies...)...)
	})
}

func TestOnlyThePriorityWindowIsSorted(t *testing.T) {
	rig.Run(t, rig.Policy("priority_window: 3"), func(t *testing.T, g *rig.Gateway) {
		sendByPriority(g.Connect(), g.Queue("q"), "1a", "2", "1b", "1c", "1d", "9", "1e")
		g.ExpectQueue(g.Queue("q"), "2", "1a", "1b", "9", "1c", "1d", "1e")
	})
}

func TestAWindowOfOneKeepsTheOrderOfSending(t *testing.T) {
	rig.Run(t, rig.Policy("priority_window: 1"), func(t *testing.T, g *rig.Gateway) {
		sendByPriority(g.Connect(), g.Queue("q"), "1", "9", "5")
		g.ExpectQueue(g.Queue("q"), "1", "9", "5")
	})
}

// A program that subscribes for each message must not be served from a stale window.
func TestPriorityCountsWhatCameWhileNoOneConsumed(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		sendByPriority(c, g.Queue("q"), "1", "2")
		for range 20 {
			sendByPriority(c, g.Queue("q"), "9")
			sub := c.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
			urgent := sub.Take("9")
			sub.Unsubscribe()
			urgent.Ack()
		}
	})
}
