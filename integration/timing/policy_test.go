package timing

import (
	"strconv"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestTheDefaultTTLCountsFromDeliveryAndYieldsToTheSenders(t *testing.T) {
	rig.Bubble(t, rig.Policy("default_ttl: 1m"), func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(topic, durable...).Disconnect()
		c, sent := g.Connect(), time.Now()
		for _, to := range []string{queue, topic} {
			c.Send(to, "default")
			c.Send(to, "zero", "expires:0")
			c.Send(to, "longer", millis("expiration", time.Hour))
			c.Send(to, "delayed", millis("delivery-delay", 90*time.Second))
		}
		c.Browse(queue)[0].Has("expires:" + strconv.FormatInt(sent.Add(time.Minute).UnixMilli(), 10))
		advance(2 * time.Minute)
		expectNow(t, g.Subscribe(queue), "longer", "delayed")
		advance(time.Minute)
		expectNow(t, g.Subscribe(topic, durable...), "longer")
	})
}

func TestEachPartOfACompositeHasItsOwnDefaultTTL(t *testing.T) {
	rig.Bubble(t, "destinations: [{match: /queue/brief, default_ttl: 1m}]", func(t *testing.T, g *rig.InMemory) {
		g.Connect().Send("/queue/brief,"+queue, "a")
		advance(time.Hour)
		expectNow(t, g.Subscribe("/queue/brief"))
		expectNow(t, g.Subscribe(queue), "a")
	})
}

func TestEachWayOfExpiringMakesOneDeadLetterThatLasts(t *testing.T) {
	config := rig.Policy("dead_letter_expired: true, dead_letter: /queue/failed, redelivery_delay: 1h, default_ttl: 1m")
	rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(topic, durable...).Disconnect()
		c := g.Connect()
		c.Send(topic, "subscription")
		c.Send("/queue/unread", "unread")
		c.Subscribe("/queue/unselected", "selector:wanted").Send("/queue/unselected", "unselected")
		c.Send("/queue/delayed", "delayed", "expiration:1000", "delivery-delay:90000")
		retried := c.Subscribe(queue, individual, "prefetch-count:1")
		c.Send(queue, "retried", "JMSXGroupID:a")
		c.Send(queue, "behind it", "JMSXGroupID:a")
		c.Send(queue, "lasting", "JMSXGroupID:a", millis("expiration", day))
		retried.Take("retried").Nack()
		retried.Take("retried#2").Nack()
		advance(10 * time.Minute)
		expectNow(t, retried, "lasting")

		g.Restart()
		advance(time.Hour)
		letters := g.Subscribe("/queue/failed").Arrived()
		rig.ExpectInAnyOrder(t, letters, "subscription", "unread", "unselected", "delayed", "retried", "behind it")
		for _, m := range letters {
			m.Has("dead-letter-reason:expired")
		}
	})
}

func TestAnExpiredMessageOutlastsARefusalOfItsDeadLetter(t *testing.T) {
	rig.Bubble(t, rig.Policy("dead_letter_expired: true"), func(t *testing.T, g *rig.InMemory) {
		g.Faults.RefuseSendsTo("/queue/DLQ.q")
		g.Connect().Send(queue, "a", "expiration:1000")
		advance(10 * time.Minute)
		g.Faults.Inject(nil)
		advance(10 * time.Minute)
		expectNow(t, g.Subscribe("/queue/DLQ.q"), "a")
	})
}

func TestExpiryMakesRoomInAFullQueue(t *testing.T) {
	rig.Bubble(t, rig.Policy("max_backlog: 2, default_ttl: 1m"), func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(topic, durable...).Disconnect()
		for range 3 {
			for _, to := range []string{queue, topic} {
				g.Connect().SendAll(to, "a", "b")
				g.Connect().ExpectRefusal("max_backlog", "SEND", "destination:"+to)
			}
			advance(5 * time.Minute)
		}
	})
}

func TestASubscriptionExpiresOnlyAfterSoLongWithNoConsumer(t *testing.T) {
	type step func(*rig.InMemory)
	wait := func(d time.Duration) step { return func(*rig.InMemory) { advance(d) } }
	restart := func(g *rig.InMemory) { g.Restart() }
	attach := func(g *rig.InMemory) { g.Subscribe(topic, append(durable, individual)...) }
	visit := func(g *rig.InMemory) { g.Subscribe(topic, append(durable, individual)...).Disconnect() }
	crash := func(g *rig.InMemory) { g.CutPower(syncedOnly); g.Start() }
	outage := func(g *rig.InMemory) { g.Stop(); advance(day); g.Start() }
	const most = 50 * time.Minute
	for name, c := range map[string]struct {
		steps []step
		kept  bool
	}{
		"not yet":                 {[]step{wait(59 * time.Minute)}, true},
		"idle":                    {[]step{wait(65 * time.Minute)}, false},
		"across restarts":         {[]step{wait(most), restart, wait(most)}, false},
		"visited":                 {[]step{wait(most), visit, wait(most)}, true},
		"visited, restarted":      {[]step{wait(most), visit, restart, wait(most)}, true},
		"attached":                {[]step{attach, wait(day), restart}, true},
		"attached at a restart":   {[]step{attach, wait(day), restart, wait(most)}, true},
		"attached at a long stop": {[]step{attach, outage, wait(time.Minute)}, true},
		"attached at a crash":     {[]step{attach, wait(day), crash, wait(most)}, true},
		"idle since a crash":      {[]step{attach, crash, wait(most), restart, wait(most)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Bubble(t, rig.Policy("subscription_expiry: 1h"), func(t *testing.T, g *rig.InMemory) {
				visit(g)
				g.Connect().Send(topic, "a")
				for _, step := range c.steps {
					step(g)
				}
				sub := g.Subscribe(topic, durable...)
				if got := sub.Arrived(); (len(got) == 1) != c.kept {
					t.Errorf("the subscription has %q", rig.Labels(got))
				}
			})
		})
	}
}

func TestADeclaredSubscriptionAndAConsumerQueueDoNotExpire(t *testing.T) {
	const consumerQueue = "/queue/Consumer.A.VirtualTopic.t"
	rig.Bubble(t, rig.Policy("subscription_expiry: 1h")+"declare: [{topic: /topic/t, subscription: s}]", func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(consumerQueue).Disconnect()
		advance(day)
		g.Connect().Send(topic+",/topic/VirtualTopic.t", "a")
		advance(3 * time.Hour)
		expectNow(t, g.Subscribe(topic, durable...), "a")
		expectNow(t, g.Subscribe(consumerQueue), "a")
	})
}
