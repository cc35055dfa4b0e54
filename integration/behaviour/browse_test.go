package behaviour

import (
	"slices"
	"strconv"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestABrowserShowsDeliveryOrderAndChangesNothing(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, queue := g.Connect(), g.Queue("q")
		expectLabels(t, c.Browse(queue))
		c.Send(queue, "a", "k:v")
		c.Send(queue, "expired", "expires:1000")
		c.Send(queue, "delayed", inAnHour)
		c.Send(queue, "uncommitted", c.Begin())
		c.Send(queue, "low", "priority:1", "k:v")
		c.Send(queue, "b")
		c.Send(queue, "high", "priority:9")
		want := []string{"high", "a", "b", "low"}
		for _, mode := range []string{"ack:auto", individual} {
			expectLabels(t, c.Browse(queue, mode, "prefetch-count:1"), want...)
		}
		expectLabels(t, c.Browse(queue, "selector:k = 'v'"), "a", "low")
		g.Restart()
		shown := g.Connect().Browse(queue)
		expectLabels(t, shown, want...)
		for i, m := range g.ExpectQueue(queue, want...) {
			shown[i].Has("message-id:"+m.Headers["message-id"], "destination:"+queue)
		}
	})
}

func TestABrowserSkipsWhatIsInFlightAndShowsWhatCameBack(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, queue := g.Connect(), g.Queue("q")
		c.SendAll(queue, "a", "b", "c", "d")
		sub := g.Subscribe(queue, individual, "prefetch-count:2")
		held := sub.Expect("a", "b")
		expectLabels(t, c.Browse(queue), "c", "d")
		held[1].Ack()
		sub.Take("c")
		expectLabels(t, c.Browse(queue), "d")
		sub.Disconnect()
		expectBodies(t, c.Browse(queue), "a", "c", "d")
		g.ExpectQueue(queue, "a#2", "c#2", "d")
	})
}

func TestAnswersToABrowserTakeNothing(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().SendAll(g.Queue("q"), "a", "b")
		browser := g.Subscribe(g.Queue("q"), "browser:true", cumulative)
		shown := browser.Expect("a", "b")
		browser.Next().Has("browser:end", "message-id:0", "destination:"+g.Queue("q"))
		browser.Do("NACK", "id:"+shown[0].Headers["ack"], "requeue:false")
		browser.Do("ACK", "message-id:"+shown[1].Headers["message-id"])
		browser.Send(g.Queue("q"), "after the end")
		browser.Drop()
		expectLabels(t, browser.Unread())
		g.ExpectQueue(g.Queue("q"), "a", "b", "after the end")
	})
}

// The queue is deeper than the priority window, RabbitMQ's prefetch and the memory limit.
func TestABrowserReachesTheEndOfADeepQueue(t *testing.T) {
	rig.Run(t, smallMemory+rig.Policy("priority_window: 100"), func(t *testing.T, g *rig.Gateway) {
		c, bodies := g.Connect(), padded(6000, 1<<10)
		for i, body := range bodies {
			c.Post(g.Queue("q"), body, "n:"+strconv.Itoa(i))
		}
		c.Sync()
		abandoned := g.Subscribe(g.Queue("q"), "browser:true")
		abandoned.Take(bodies[0])
		abandoned.Close()
		expectLabels(t, c.Browse(g.Queue("q"), "selector:n >= 5998"), bodies[5998:]...)
		expectLabels(t, c.Browse(g.Queue("q")), bodies...)
		g.ExpectQueue(g.Queue("q"), bodies...)
	})
}

func TestABrowserRunsBesideAConsumer(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		bodies := padded(1000, 8<<10)
		g.Connect().SendAll(g.Queue("q"), bodies...)
		browser := g.Subscribe(g.Queue("q"), "browser:true")
		// The browser reads nothing meanwhile, which must not hold the consumer up.
		sub := g.Subscribe(g.Queue("q"), cumulative, "prefetch-count:100")
		for chunk := range slices.Chunk(bodies[:500], 100) {
			sub.Expect(chunk...)[99].Ack()
		}
		shown := bodiesOf(browser.UntilBrowserEnd())
		untouched := bodies[600:]
		if len(shown) < len(untouched) || !slices.Equal(shown[len(shown)-len(untouched):], untouched) {
			t.Errorf("the %d messages shown do not end with the %d that waited all along", len(shown), len(untouched))
		}
		if inOrder := slices.DeleteFunc(slices.Clone(bodies), func(b string) bool { return !slices.Contains(shown, b) }); !slices.Equal(shown, inOrder) {
			t.Error("the browser repeated or reordered messages")
		}
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), append(again(bodies[500:600]), untouched...)...)
	})
}

func TestABrowserTakesOneQueue(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, destination := range []string{g.Topic("t"), g.Queue("*"), g.Queue("a") + "," + g.Queue("b")} {
			refuseSubscribe(g.Connect(), "brows", destination, "browser:true")
		}
		g.Subscribe(g.Queue("q"), "browser:false").ExpectOnly()
	})
}
