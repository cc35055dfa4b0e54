package timing

import (
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func expectExpired(t *testing.T, g *rig.InMemory, want int64) {
	t.Helper()
	var got int64
	for _, backend := range g.Broker.Backends(t.Context()) {
		got += backend.Expired
	}
	if got != want {
		t.Errorf("%d messages have expired, want %d", got, want)
	}
}

func TestMessagesExpireWithNoConsumer(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(topic, durable...).Disconnect()
		c := g.Connect()
		for _, destination := range []string{queue, topic} {
			c.Send(destination, "lasting")
			c.Send(destination, "hour", millis("expiration", time.Hour))
			c.Send(destination, "minute", millis("expiration", time.Minute))
		}
		advance(59 * time.Second)
		expectExpired(t, g, 0)
		advance(time.Minute)
		expectExpired(t, g, 2)

		g.Restart()
		advance(time.Minute)
		expectExpired(t, g, 0)
		advance(time.Hour)
		expectExpired(t, g, 2)
		expectNow(t, g.Subscribe(queue), "lasting")
		expectNow(t, g.Subscribe(topic, durable...), "lasting")
		expectExpired(t, g, 2)
	})
}

func TestEachWayOfWaitingEndsInOneExpiry(t *testing.T) {
	rig.Bubble(t, "destinations: [{match: /queue/retried, redelivery_delay: 1h}]", func(t *testing.T, g *rig.InMemory) {
		const life = "expiration:60000"
		c := g.Connect()
		unselected := c.Subscribe("/queue/unselected", "selector:wanted")
		c.Send("/queue/unselected", "a", life)

		busy := c.Subscribe("/queue/busy", individual, "prefetch-count:1")
		c.Send("/queue/busy", "held")
		c.Send("/queue/busy", "b", life)

		retried := c.Subscribe("/queue/retried", individual)
		c.Send("/queue/retried", "c", life)
		retried.Take("c").Nack()
		retried.Take("c#2").Nack()

		delayed := c.Subscribe("/queue/delayed")
		c.Send("/queue/delayed", "d", life, "delivery-delay:90000")

		advance(5 * time.Minute)
		expectExpired(t, g, 4)
		busy.Take("held").Ack()
		advance(2 * time.Hour)
		for _, sub := range []*rig.Subscription{unselected, busy, retried, delayed} {
			expectNow(t, sub)
		}
		expectExpired(t, g, 4)
	})
}

func TestAMessageThatExpiresWhileHeldIsNotDeliveredAgain(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue, individual)
		sub.Send(queue, "acked", "expiration:1000")
		sub.Send(queue, "nacked", "expiration:1000")
		held := sub.Expect("acked", "nacked")
		advance(time.Minute)
		held[0].Ack()
		held[1].Nack()
		advance(time.Minute)
		expectNow(t, sub)
		expectExpired(t, g, 1)
	})
}

func TestADeadLetterDoesNotExpire(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue, individual)
		sub.Send(queue, "a", "expiration:1000")
		sub.Take("a").Nack("requeue:false")
		advance(time.Hour)
		g.ExpectQueue("/queue/DLQ.q", "a")
		expectExpired(t, g, 0)
	})
}
