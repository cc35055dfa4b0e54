package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

// holding sends bodies to the queue q, and returns a consumer that has been given them.
func holding(g *rig.Gateway, mode string, bodies ...string) (*rig.Subscription, []*rig.Frame) {
	g.Connect().SendAll(g.Queue("q"), bodies...)
	sub := g.Subscribe(g.Queue("q"), mode)
	return sub, sub.Expect(bodies...)
}

func TestAutoAcknowledgesWhatWasWritten(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, _ := holding(g, "ack:auto", "a", "b")
		sub.Drop()
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestAClientAckCoversEarlierMessages(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, cumulative, "a", "b", "c")
		got[1].Ack()
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "c#2")
	})
}

func TestAClientAckCoversOnlyItsOwnSubscription(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, _ := holding(g, cumulative, "a")
		sub.Send(g.Queue("other"), "b")
		sub.Subscribe(g.Queue("other"), cumulative).Take("b").Ack()
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "a#2")
	})
}

func TestAnIndividualAckCoversOneMessage(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a", "b", "c")
		got[1].Ack()
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "a#2", "c#2")
	})
}

func TestANackCoversWhatAnAckWould(t *testing.T) {
	for mode, want := range map[string][]string{cumulative: {"a#2", "b#2"}, individual: {"b#2"}} {
		t.Run(mode, func(t *testing.T) {
			rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
				sub, got := holding(g, mode, "a", "b", "c")
				got[1].Nack()
				sub.ExpectOnly(want...)
			})
		})
	}
}

func TestANackedMessageComesBeforeLaterOnes(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().SendAll(g.Queue("q"), "a", "b")
		sub := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		sub.Take("a").Nack()
		sub.Take("a#2").Ack()
		sub.Take("b")
	})
}

func TestUnknownAndRepeatedAnswersAreIgnored(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, cumulative, "a", "b")
		got[0].Ack()
		got[0].Ack()
		got[0].Nack()
		for _, id := range []string{"nonsense", "", "1-999", "999-1", "ID:unknown"} {
			sub.Do("ACK", "id:"+id)
			sub.Do("NACK", "id:"+id)
		}
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "b#2")
	})
}

func TestAnotherConnectionCannotAcknowledge(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a")
		other := g.Subscribe(g.Queue("q"), individual)
		other.Do("ACK", got[0].AckHeaders()...)
		other.Do("ACK", "message-id:"+got[0].Headers["message-id"])
		sub.Disconnect()
		other.Take("a#2")
	})
}

func TestVersion12TakesAMessageIDInEitherHeader(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a", "b")
		sub.Do("ACK", "message-id:"+got[0].Headers["message-id"])
		sub.Do("NACK", "id:"+got[1].Headers["message-id"])
		sub.Take("b#2")
		sub.Disconnect()
		g.ExpectQueue(g.Queue("q"), "b#3")
	})
}

func TestVersion11TellsCopiesApartByTheirSubscription(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect("accept-version:1.1")
		first, second := c.Subscribe(g.Topic("t"), individual), c.Subscribe(g.Topic("t"), individual)
		c.Send(g.Topic("t"), "a")
		first.Take("a")
		second.Take("a").Nack()
		second.Take("a#2")
		first.ExpectOnly()
	})
}

func TestUnsubscribeReturnsMessagesAtOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, _ := holding(g, individual, "a", "b")
		sub.Unsubscribe()
		g.ExpectQueue(g.Queue("q"), "a#2", "b#2")
	})
}

func TestAnAckAfterUnsubscribeCountsUntilAnotherHasTheMessage(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub, got := holding(g, individual, "a", "b", "c")
		sub.Unsubscribe()
		got[0].Ack()
		other := g.Subscribe(g.Queue("q"), individual, "prefetch-count:1")
		other.Take("b#2")
		got[1].Ack()
		other.Disconnect()
		g.ExpectQueue(g.Queue("q"), "b#3", "c#2")
	})
}
