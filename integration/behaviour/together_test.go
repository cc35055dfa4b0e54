package behaviour

import (
	"strconv"
	"sync"
	"testing"

	"jmsgate/integration/internal/rig"
)

// Two senders send the same grouped messages to a queue and a virtual topic, while workers
// come and go on a wildcard and on the topic's queue, and a browser looks on.
func TestTheFeaturesWorkTogetherAndAtOnce(t *testing.T) {
	rig.Run(t, rig.Policy("max_backlog: 100000"), func(t *testing.T, g *rig.Gateway) {
		const messages, groups, stint = 300, 7, 25
		copies := consumerQueue(g, "A", "t")
		to, from := composite(g.Queue("w.a"), virtualTopic(g, "t")), composite(g.Queue("w.*"), copies)
		g.Subscribe(copies).Disconnect()

		var mu sync.Mutex
		done, left := map[string]int{}, 2*messages
		process := func(m *rig.Frame) (last bool) {
			mu.Lock()
			defer mu.Unlock()
			strand := m.Headers["destination"] + " " + m.Headers["JMSXGroupID"]
			if want := strconv.Itoa(done[strand]); m.Body != want {
				t.Errorf("%s: got %s, want %s", strand, m.Label(), want)
			}
			done[strand]++
			left--
			return left == 0
		}
		send := func(c *rig.Client) {
			for n := range messages {
				c.Post(to, strconv.Itoa(n/groups), "JMSXGroupID:"+strconv.Itoa(n%groups), "dedupe-id:"+strconv.Itoa(n))
				if n%stint == 0 {
					c.Sync()
					c.Browse(copies, "selector:JMSXGroupID = '0'")
				}
			}
			c.Sync()
		}
		work := func(c *rig.Client) {
			defer c.Disconnect()
			for {
				sub, tx := c.Subscribe(from, cumulative, "prefetch-count:5"), "transaction:stint"
				c.Write("BEGIN", "", tx)
				for range stint {
					m := sub.Next()
					if m.Body == rig.Marker {
						c.Do("COMMIT", tx)
						return // which leaves the marker to the next worker
					}
					if c.Write("ACK", "", with(m.AckHeaders(), tx)...); process(m) {
						c.Mark(g.Queue("w.end"))
					}
				}
				sub.Unsubscribe()
				c.Do("COMMIT", tx)
			}
		}

		var all sync.WaitGroup
		for _, role := range []func(*rig.Client){send, send, work, work, work} {
			c := g.Connect()
			all.Go(func() { role(c) })
		}
		all.Wait()
		g.ExpectQueue(g.Queue("w.a"))
		g.ExpectQueue(copies)
	})
}
