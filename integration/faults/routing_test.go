package faults

import (
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

// placed is twoBackends with other rules.
func placed(rules string) string {
	return twoBackends[:strings.Index(twoBackends, "destinations:")] + "destinations: [" + rules + "]"
}

func refuseSends(batch *semantics.Batch) rig.Fault {
	if sends(batch) {
		return rig.Refused
	}
	return rig.NoFault
}

// expectOn shows where a queue is by the backend that refuses a send to it.
func expectOn(g *rig.InMemory, backend, queue string) {
	g.Faults.InjectOn(backend, refuseSends)
	g.Connect().ExpectRefusal("backend "+backend, "SEND", "destination:"+queue)
	g.Faults.Inject(nil)
}

func TestTheFirstRuleThatMatchesPicksTheBackend(t *testing.T) {
	config := placed("{match: /queue/far.except, max_deliveries: 3}, {match: '/queue/far.>', backend: far}")
	rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
		for queue, backend := range map[string]string{"/queue/far.a": "far", "/queue/far.except": "near", "/queue/other": "near"} {
			expectOn(g, backend, queue)
		}
	})
}

func TestABackendThatFailsDisturbsNoOther(t *testing.T) {
	rig.Bubble(t, twoBackends, func(t *testing.T, g *rig.InMemory) {
		g.Faults.InjectOn("far", func(*semantics.Batch) rig.Fault { return rig.FailedUnstored })
		sub := g.Subscribe(queue, individual)
		sub.Send(queue, "a", "delivery-delay:5000")
		tx := sub.Begin()
		sub.Take("a").Ack(tx)
		sub.Send(queue, "b", tx)
		sub.Do("COMMIT", tx)
		sub.ExpectOnly("b")
		g.Faults.Inject(nil)
	})
}

func TestWhatOneBackendHasStoredIsNotCalledRefused(t *testing.T) {
	rig.Bubble(t, twoBackends, func(t *testing.T, g *rig.InMemory) {
		sub, got := holding(faultCase{InMemory: g}, "a")
		g.Faults.InjectOn("near", func(*semantics.Batch) rig.Fault { return rig.Refused })
		sub.Write("ACK", "", got[0].AckHeaders()...)
		sub.Post("/queue/far.q", "b")
		sub.ExpectError("stored in part")
		g.Faults.Inject(nil)
		g.ExpectQueue("/queue/far.q", "b")
	})
}

func TestOneSendersOrderHoldsOnEachBackend(t *testing.T) {
	rig.Bubble(t, twoBackends, func(t *testing.T, g *rig.InMemory) {
		c, want := g.Connect(), []string{}
		for i := range 200 {
			body, tx := bodyOf(i+1), []string{}
			if i%3 == 0 {
				tx = []string{"transaction:t"}
				c.Write("BEGIN", "", tx...)
			}
			c.Post(queue, body, tx...)
			c.Post("/queue/far.q", body, tx...)
			if want = append(want, body); len(tx) > 0 {
				c.Write("COMMIT", "", tx...)
			}
		}
		c.Sync()
		g.ExpectQueue(queue, want...)
		g.ExpectQueue("/queue/far.q", want...)
	})
}

func TestADeadLetterStaysOnTheBackendOfItsSource(t *testing.T) {
	rig.Bubble(t, twoBackends, func(t *testing.T, g *rig.InMemory) {
		for source, headers := range map[string][]string{"/queue/far.q": nil, "/topic/far.q": durable} {
			sub := g.Subscribe(source, append(headers, individual)...)
			sub.Send(source, "a")
			g.Faults.InjectOn("near", refuseSends)
			sub.Take("a").Nack("requeue:false")
			g.Faults.Inject(nil)
			g.Restart()
			g.ExpectQueue("/queue/DLQ.far.q", "a")[0].Has("original-destination:" + source)
		}
		expectOn(g, "far", "/queue/DLQ.far.q")
	})
}

func TestARuleForAllTopicsTakesNoQueuesDeadLetters(t *testing.T) {
	for pattern, backend := range map[string]string{"/topic/>": "near", "/topic/q": "far"} {
		t.Run(backend, func(t *testing.T) {
			rig.Bubble(t, placed("{match: '"+pattern+"', backend: far}"), func(t *testing.T, g *rig.InMemory) { expectOn(g, backend, "/queue/DLQ.q") })
		})
	}
}

func TestADeadLetterThatCrossesBackendsIsNeverLost(t *testing.T) {
	config := placed("{match: /queue/q, dead_letter: /queue/far.failed}, {match: '/queue/far.>', backend: far}")
	t.Parallel()
	eachStep(t, config, func(t *testing.T, g *rig.InMemory, step int) bool {
		sub, got := holding(faultCase{InMemory: g}, "a")
		s := &script{dark: step}
		g.Faults.Inject(s.pick)
		sub.Write("NACK", "", append(got[0].AckHeaders(), "requeue:false", "receipt:r")...)
		confirmed := sub.Reply().Command == "RECEIPT"
		cutPower(g)
		g.Start()
		waiting, dead := drain(g, queue), drain(g, "/queue/far.failed")
		if len(dead) > 1 || len(waiting)+len(dead) == 0 || confirmed && len(waiting) > 0 {
			t.Errorf("confirmed %t, with %d waiting and %d dead", confirmed, len(waiting), len(dead))
		}
		for _, m := range dead {
			m.Has("message-id:" + got[0].Headers["message-id"])
		}
		return s.seen > step
	})
}

func TestAWildcardSubscriptionSpansBackends(t *testing.T) {
	rig.Bubble(t, twoBackends, func(t *testing.T, g *rig.InMemory) {
		g.Subscribe("/topic/*.t", durable...).Disconnect()
		live, c := g.Subscribe("/topic/*.t"), g.Connect()
		c.Send("/topic/far.t", "a")
		c.Send("/topic/near.t", "b")
		c.Send("/topic/far.other", "unmatched")
		c.Send("/topic/far.t", "c", "delivery-delay:20000")
		live.Expect("a", "b", "c")
		g.Restart()
		g.Connect().Mark("/topic/far.t")
		got := g.Subscribe("/topic/*.t", durable...).Expect("a", "b", "c", rig.Marker)
		got[0].Has("destination:/topic/far.t")
		got[1].Has("destination:/topic/near.t")
	})
}

func TestADelayedMessageThatIsRefusedHoldsUpNoOther(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			sub, sent := g.Subscribe(queue), time.Now()
			for _, delay := range []string{"2000", "30000"} {
				sub.Post("/queue/full", delay, "delivery-delay:"+delay)
				sub.Send(queue, delay, "delivery-delay:"+delay)
			}
			g.Faults.RefuseSendsTo("/queue/full")
			if sub.Expect("2000", "30000"); time.Since(sent) > 33*time.Second {
				t.Errorf("a delay of 30 s took %v", time.Since(sent))
			}
			g.Restart()
			settle()
			g.Faults.Inject(nil)
			settle()
			if got := drain(g, "/queue/full"); len(got) != 2 || got[0].Body == got[1].Body {
				t.Errorf("once it takes messages again, the queue gets %q", rig.Labels(got))
			}
		})
	})
}

func TestAChangeOfBackendIsRefusedWhileItWouldStrandMessages(t *testing.T) {
	rig.Bubble(t, placed(""), func(t *testing.T, g *rig.InMemory) {
		moved := placed("{match: /queue/q, backend: far}")
		g.Connect().Send(queue, "a")
		g.Stop()
		g.Configure(moved)
		err := g.TryStart()
		for _, word := range []string{queue, "backend near", "backend far"} {
			if err == nil || !strings.Contains(err.Error(), word) {
				t.Fatalf("want a refusal that names %s, got %v", word, err)
			}
		}
		g.Configure(placed(""))
		g.Start()
		g.ExpectQueue(queue, "a")
		g.Configure(moved)
		g.Restart()
		expectOn(g, "far", queue)
	})
}

// Refusing the change and carrying the messages over are both right. Losing them is not.
func TestAChangeOfBackendStrandsNoDelayedMessageOrSubscription(t *testing.T) {
	rig.Bubble(t, placed(""), func(t *testing.T, g *rig.InMemory) {
		g.Subscribe(topic, durable...).Disconnect()
		c := g.Connect()
		c.Send(topic, "a")
		c.Send(queue, "b", "delivery-delay:30000")
		g.Stop()
		g.Configure(placed("{match: /queue/q, backend: far}, {match: /topic/t, backend: far}"))
		if g.TryStart() != nil {
			g.Configure(placed(""))
			g.Start()
		}
		g.Subscribe(topic, durable...).ExpectOnly("a")
		g.Subscribe(queue).Take("b")
	})
}
