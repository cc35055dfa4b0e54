package behaviour

import (
	"fmt"
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

// sendGrouped puts each body in the group that its first letter names.
func sendGrouped(c *rig.Client, destination string, bodies ...string) {
	for _, body := range bodies {
		c.Post(destination, body, "JMSXGroupID:"+body[:1])
	}
	c.Sync()
}

// eachSharedSource runs a case on a queue and on both kinds of shared subscription.
func eachSharedSource(t *testing.T, config string, test func(t *testing.T, to string, join func(...string) *rig.Subscription)) {
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		for to, kind := range map[string][]string{g.Queue("q"): nil, g.Topic("shared"): shared, g.Topic("durable"): sharedDurable} {
			t.Log(to)
			test(t, to, func(headers ...string) *rig.Subscription { return g.Subscribe(to, with(kind, headers...)...) })
		}
	})
}

func TestAGroupWaitsForItsOwnConsumerAndHoldsUpNoOther(t *testing.T) {
	eachSharedSource(t, "", func(t *testing.T, to string, join func(...string) *rig.Subscription) {
		busy := join(individual, "prefetch-count:1")
		sendGrouped(busy.Client, to, "a1")
		held := busy.Take("a1").Has("JMSXGroupID:a")
		idle := join()
		sendGrouped(busy.Client, to, "a2", "a3")
		idle.ExpectOnly()
		held.Ack()
		busy.Take("a2").Ack()
		busy.Take("a3").Ack()

		// It stays also when nothing of it is left.
		sendGrouped(busy.Client, to, "a4", "a5")
		busy.Take("a4")
		idle.ExpectOnly()
	})
}

func TestAGroupIsHandedOverInOrder(t *testing.T) {
	eachSharedSource(t, "", func(t *testing.T, to string, join func(...string) *rig.Subscription) {
		owner := join(individual, "prefetch-count:2")
		sendGrouped(owner.Client, to, "a1", "a2", "a3", "a4")
		owner.Expect("a1", "a2")
		heir := join(individual, "prefetch-count:3")
		owner.Drop()
		heir.Expect("a1#2", "a2#2", "a3")
		last := join()
		heir.Unsubscribe()
		last.ExpectOnly("a1#3", "a2#3", "a3#2", "a4")
	})
}

func TestAHandOverWaitsForAnOpenTransaction(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for end, want := range map[string][]string{"COMMIT": {"a2"}, "ABORT": {"a1#2", "a2"}} {
			owner := g.Subscribe(g.Queue("q"), individual)
			sendGrouped(owner.Client, g.Queue("q"), "a1")
			tx := owner.Begin()
			owner.Take("a1").Ack(tx)
			owner.Unsubscribe()
			heir := g.Subscribe(g.Queue("q"))
			sendGrouped(owner.Client, g.Queue("q"), "a2")
			heir.ExpectOnly()
			owner.Do(end, tx)
			heir.Expect(want...)
			heir.Disconnect()
		}
	})
}

func TestARetryHoldsBackItsGroupAloneAlsoAfterARestart(t *testing.T) {
	rig.Run(t, rig.Policy("redelivery_delay: 1h, redelivery_max_delay: 1h"), func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		sendGrouped(sub.Client, g.Queue("q"), "a1", "a2", "b1", "a3", "b2")
		sub.Take("a1").Nack()
		sub.Take("a1#2").Nack()
		sub.Take("b1").Ack()
		sub.Take("b2").Ack()
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"))
		g.Restart()
		sendGrouped(g.Connect(), g.Queue("q"), "a4", "b3")
		g.ExpectQueue(g.Queue("q"), "b3")
	})
}

func TestADeadLetterLetsItsGroupGoOn(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		sendGrouped(sub.Client, g.Queue("q"), "a1", "a2")
		sub.Take("a1").Nack("requeue:false")
		sub.Take("a2")
		g.ExpectQueue(g.DeadLetters("q"), "a1")[0].Has("JMSXGroupID:a")
	})
}

func TestAClosedGroupMayMove(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		first := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		first.Send(g.Queue("q"), "a1", "JMSXGroupID:a", "JMSXGroupSeq:1")
		first.Send(g.Queue("q"), "close", "JMSXGroupID:a", "JMSXGroupSeq:-1")
		first.Take("a1").Has("JMSXGroupSeq:1").Ack()
		first.Take("close").Ack()
		first.Send(g.Queue("q"), "takes its credit")
		first.Take("takes its credit")
		second := g.Subscribe(g.Queue("q"))
		sendGrouped(first.Client, g.Queue("q"), "a2")
		second.Take("a2")
	})
}

func TestAGroupGoesToAConsumerThatSelectsIt(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		as, bs := g.Subscribe(g.Queue("q"), "selector:JMSXGroupID = 'a'"), g.Subscribe(g.Queue("q"), "selector:JMSXGroupID LIKE 'b'")
		sendGrouped(as.Client, g.Queue("q"), "c1", "b1", "a1", "a2", "b2", "c2")
		as.Expect("a1", "a2")
		bs.Expect("b1", "b2")
		rest := g.Subscribe(g.Queue("q"))
		rest.Expect("c1", "c2")
		sendGrouped(as.Client, g.Queue("q"), "a3", "a4", "c3")
		as.Expect("a3", "a4")
		rest.ExpectOnly("c3")
	})
}

// Only the heads of its messages must fit in memory.
func TestAStalledGroupLargerThanMemoryHoldsUpNoOther(t *testing.T) {
	rig.Run(t, smallMemory+rig.Policy("priority_window: 100"), func(t *testing.T, g *rig.Gateway) {
		stalled, bodies := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1"), padded(1000, 8<<10)
		for _, body := range bodies {
			stalled.Post(g.Queue("q"), body, "JMSXGroupID:a")
		}
		sendGrouped(stalled.Client, g.Queue("q"), "b1")
		stalled.Take(bodies[0])
		other := g.Subscribe(g.Queue("q"))
		other.Take("b1")
		stalled.Disconnect()
		other.ExpectOnly(append(again(bodies[:1]), bodies[1:]...)...)
	})
}

func TestThousandsOfGroupsAreSharedAndEachStaysWhole(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		const groups, rounds = 3000, 3
		c, producer := g.Connect(), g.Connect()
		for range 4 {
			c.Subscribe(g.Queue("q"))
		}
		for n := range groups * rounds {
			producer.Post(g.Queue("q"), fmt.Sprint(n/groups), fmt.Sprint("JMSXGroupID:g", n%groups))
		}
		producer.Sync()
		owners, seen, shares := map[string]string{}, map[string]string{}, map[string]int{}
		for range groups * rounds {
			m := c.Read()
			group, consumer := m.Headers["JMSXGroupID"], m.Headers["subscription"]
			if seen[group] += m.Label(); m.Body == "0" {
				owners[group] = consumer
				shares[consumer]++
			}
			if owners[group] != consumer || !strings.HasPrefix("012", seen[group]) {
				t.Fatalf("%s began at %s, is now at %s, and came as %s", group, owners[group], consumer, seen[group])
			}
		}
		if len(shares) != 4 {
			t.Errorf("the groups were shared as %v", shares)
		}
	})
}
