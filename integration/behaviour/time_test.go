package behaviour

import (
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// These cases rely only on what is never early. Package timing has the exact times.

const inAnHour = "delivery-delay:3600000"

func TestEachSpellingOfADelayHoldsBackOnlyItsMessage(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, later := g.Connect(), epochMillis(time.Now().Add(time.Hour))
		for _, header := range []string{inAnHour, "AMQ_SCHEDULED_DELAY:3600000", "x-delay:3600000", "delivery-time:" + later, "AMQ_SCHEDULED_TIME:" + later} {
			c.Send(g.Queue("q"), header, header)
		}
		c.Send(g.Queue("q"), "the time wins", "delivery-delay:0", "delivery-time:"+later)
		c.Send(g.Queue("q"), "for ever", "delivery-delay:9223372036854775807")
		c.Send(g.Queue("q"), "negative", "delivery-delay:-5")
		c.Send(g.Queue("q"), "past", inAnHour, "delivery-time:1000")
		g.Restart()
		g.ExpectQueue(g.Queue("q"), "negative", "past")
	})
}

func TestADelayedMessageComesAndIsNeverEarly(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, destination := range []string{g.Queue("q"), g.Topic("t")} {
			sub, sent := g.Subscribe(destination), time.Now()
			sub.Send(destination, "a", "delivery-delay:100", "k:v")
			sub.Take("a").Has("k:v", "destination:"+destination).Lacks("delivery-delay")
			if waited := time.Since(sent); waited < 100*time.Millisecond {
				t.Errorf("it came from %s after %v", destination, waited)
			}
		}
	})
}

func TestADelayedMessageSurvivesARestartAndComesOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Topic("t"), sharedDurable...).Disconnect()
		c := g.Connect()
		c.Send(g.Queue("q"), "a", "delivery-delay:300")
		c.Send(g.Topic("t"), "b", "delivery-delay:300")
		g.Restart()
		g.Subscribe(g.Queue("q")).Take("a")
		g.Subscribe(g.Topic("t"), sharedDurable...).Take("b")
		g.Restart()
		g.Connect().Send(g.Queue("q"), "later", "delivery-delay:1")
		g.Subscribe(g.Queue("q")).Take("later")
		g.Subscribe(g.Topic("t"), sharedDurable...).ExpectOnly()
	})
}

func TestADelayedPublishSkipsYoungerSubscriptions(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		older := g.Subscribe(g.Topic("t"))
		older.Send(g.Topic("t"), "a", "delivery-delay:200")
		younger := []*rig.Subscription{g.Subscribe(g.Topic("t")), g.Subscribe(g.Topic("t"), sharedDurable...)}
		older.Take("a")
		older.Mark(g.Topic("t"))
		for _, sub := range younger {
			sub.Take(rig.Marker)
		}
	})
}

func TestExpiredMessagesAreNeitherDeliveredNorDeadLettered(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		subs := map[string][]*rig.Subscription{
			g.Queue("x"): {g.Subscribe(g.Queue("x"))},
			g.Topic("x"): {g.Subscribe(g.Topic("x")), g.Subscribe(g.Topic("x"), sharedDurable...)},
		}
		c := g.Connect()
		for destination, subs := range subs {
			c.Send(destination, "expired", "expires:1000")
			c.Send(destination, "the earlier wins", "expires:1000", "expiration:3600000")
			c.Send(destination, "never", "expires:0")
			c.Send(destination, "alive", "expiration:3600000")
			for _, sub := range subs {
				sub.Expect("never", "alive")
			}
		}
		g.ExpectQueue(g.DeadLetters("x"))
	})
}

func TestADelayDoesNotExtendALife(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		sub.Send(g.Queue("q"), "expired", "delivery-delay:50", "expiration:20")
		sub.Send(g.Queue("q"), "alive", "delivery-delay:60")
		sub.Take("alive")
		sub.ExpectOnly()
	})
}

func TestARepeatedSendGoesOnAfterARestart(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Topic("t"), sharedDurable...).Disconnect()
		g.Connect().Send(composite(g.Queue("q"), g.Topic("t")), "a", "AMQ_SCHEDULED_PERIOD:100", "AMQ_SCHEDULED_REPEAT:3", "dedupe-id:1")
		g.Restart()
		for _, sub := range []*rig.Subscription{g.Subscribe(g.Queue("q")), g.Subscribe(g.Topic("t"), sharedDurable...)} {
			ids := map[string]bool{}
			for _, m := range sub.Expect("a", "a", "a", "a") {
				ids[m.Headers["message-id"]] = true
			}
			if sub.ExpectOnly(); len(ids) != 4 {
				t.Errorf("the copies have the ids %v", ids)
			}
		}
	})
}

func TestTheDefaultTTLEndsInADeadLetter(t *testing.T) {
	const config = "destinations: [{match: /queue/@.q, default_ttl: 50ms, dead_letter_expired: true}, {match: /topic/@.t, dead_letter_expired: true}]"
	rig.Run(t, config, func(t *testing.T, g *rig.Gateway) {
		for to, kind := range map[string][]string{g.Queue("q"): {"selector:wanted"}, g.Topic("t"): sharedDurable} {
			g.Subscribe(to, kind...)
		}
		c := g.Connect()
		c.Send(g.Queue("q"), "lasting", "expiration:3600000")
		c.Send(g.Queue("q"), "by default")
		c.Send(g.Topic("t"), "of a subscription", "expires:1000")
		g.Subscribe(g.DeadLetters("q")).Take("by default").Has("dead-letter-reason:expired", "original-destination:"+g.Queue("q"), "expires:0")
		g.Subscribe(g.DeadLetters("t")).Take("of a subscription").Has("dead-letter-reason:expired")
		expectLabels(t, c.Browse(g.Queue("q")), "lasting")
	})
}
