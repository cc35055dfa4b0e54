package faults

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

const (
	queue      = "/queue/q"
	topic      = "/topic/t"
	individual = "ack:client-individual"
)

var durable = []string{"subscription-name:s", "durable:true", "shared:true"}

// faultCase is a gateway whose backend will fail in one way.
type faultCase struct {
	*rig.InMemory
	fault rig.Fault
}

func eachFault(t *testing.T, test func(*testing.T, faultCase)) {
	for _, fault := range []rig.Fault{rig.Refused, rig.FailedUnstored, rig.FailedStored} {
		t.Run(fault.String(), func(t *testing.T) {
			rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) { test(t, faultCase{g, fault}) })
		})
	}
}

// failNext fails the next batch that fits, and no other.
func (g faultCase) failNext(fits func(*semantics.Batch) bool) {
	synctest.Wait()
	spent := false
	g.Faults.Inject(func(batch *semantics.Batch) rig.Fault {
		if spent || !fits(batch) {
			return rig.NoFault
		}
		spent = true
		return g.fault
	})
}

// ifStored picks what a queue holds after the fault.
func (g faultCase) ifStored(stored, otherwise []string) []string {
	if g.fault == rig.FailedStored {
		return stored
	}
	return otherwise
}

func sends(batch *semantics.Batch) bool   { return len(batch.Sends) > 0 }
func acks(batch *semantics.Batch) bool    { return len(batch.Acks) > 0 }
func marks(batch *semantics.Batch) bool   { return len(batch.Marks) > 0 }
func records(batch *semantics.Batch) bool { return len(batch.Records) > 0 }

func holding(g faultCase, bodies ...string) (*rig.Subscription, []*rig.Frame) {
	sub := g.Subscribe(queue, individual)
	sub.SendAll(queue, bodies...)
	return sub, sub.Expect(bodies...)
}

// expectBodies ignores counts: a message may reach its consumer once more before the ERROR does.
func expectBodies(t *testing.T, g faultCase, want []string) {
	t.Helper()
	synctest.Wait() // an unknown outcome is resolved in the background
	sub := g.Subscribe(queue)
	sub.Mark(queue)
	var got []string
	for _, m := range sub.UntilMarker() {
		got = append(got, m.Body)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the queue holds %q, want %q", got, want)
	}
}

func TestAFailedSendIsNotConfirmedAndOthersGoOn(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		c, other := g.Connect(), g.Connect()
		c.Send(queue, "before")
		g.failNext(sends)
		c.Post(queue, "failed", "receipt:r")
		c.ExpectError(rig.FaultCause).Has("receipt-id:r")
		other.Send(queue, "after")
		g.ExpectQueue(queue, g.ifStored([]string{"before", "failed", "after"}, []string{"before", "after"})...)
	})
}

func TestNoReceiptOrSendFollowsAFailureThatAskedForNone(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		c := g.Connect()
		g.failNext(sends)
		c.Post(queue, "failed")
		c.Flush()
		c.Write("DISCONNECT", "", "receipt:bye")
		c.ExpectError(rig.FaultCause)
		g.ExpectQueue(queue, g.ifStored([]string{"failed"}, nil)...)
	})
}

func TestAFailedAckIsNotConfirmed(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		sub, got := holding(g, "a", "b")
		g.failNext(acks)
		sub.ExpectRefusal(rig.FaultCause, "ACK", got[0].AckHeaders()...)
		g.Restart()
		expectBodies(t, g, g.ifStored([]string{"b"}, []string{"a", "b"}))
	})
}

func TestAFailedCommitIsAllOrNothing(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		sub, got := holding(g, "order")
		g.Subscribe(topic, durable...).Disconnect()
		tx := sub.Begin()
		got[0].Ack(tx)
		sub.Send("/queue/out", "result", tx)
		sub.Send(topic, "news", tx)
		g.failNext(sends)
		sub.ExpectRefusal(rig.FaultCause, "COMMIT", tx)
		// No restart: what the gateway has in memory must agree with what is stored.
		g.Subscribe(topic, durable...).ExpectOnly(g.ifStored([]string{"news"}, nil)...)
		g.ExpectQueue("/queue/out", g.ifStored([]string{"result"}, nil)...)
		expectBodies(t, g, g.ifStored(nil, []string{"order"}))
	})
}

func TestAPlainSubscriberSeesNothingOfARefusedCommit(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		watcher, c := g.Subscribe(topic), g.Connect()
		tx := c.Begin()
		c.Send(topic, "news", tx)
		c.Send(queue, "result", tx)
		faultCase{g, rig.Refused}.failNext(sends)
		c.ExpectRefusal(rig.FaultCause, "COMMIT", tx)
		watcher.ExpectOnly()
	})
}

func TestAFailedDeadLetterIsInExactlyOnePlace(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		sub, got := holding(g, "a")
		g.failNext(sends)
		sub.ExpectRefusal(rig.FaultCause, "NACK", append(got[0].AckHeaders(), "requeue:false")...)
		synctest.Wait() // an unknown outcome is resolved in the background
		g.Restart()
		g.ExpectQueue(queue) // if it is there, it rests, so that the rest can be drained
		settle()
		g.ExpectQueue("/queue/DLQ.q", g.ifStored([]string{"a"}, nil)...)
		expectBodies(t, g, g.ifStored(nil, []string{"a"}))
	})
}

func TestADelayedMessageOutlivesAFailedMove(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		for _, delay := range []string{"delivery-delay:500", "delivery-delay:30000"} {
			sub := g.Subscribe(queue)
			sub.Send(queue, "a", delay)
			g.failNext(sends)
			sub.Take("a")
			<-time.After(time.Minute)
			sub.ExpectOnly()
			sub.Disconnect()
		}
	})
}

func TestAFailedSubscribeLeavesOneSubscriptionAtMost(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		g.failNext(records)
		g.Connect().ExpectRefusal(rig.FaultCause, "SUBSCRIBE", append(durable, "id:s", "destination:"+topic)...)
		g.Subscribe(topic, durable...).Unsubscribe(durable...)
		g.Restart()
		g.Connect().Send(topic, "collected by a twin")
		g.Subscribe(topic, durable...).ExpectOnly()
	})
}

func TestAQueueServesAgainAfterItsOwnWriteFailed(t *testing.T) {
	eachFault(t, func(t *testing.T, g faultCase) {
		sub, got := holding(g, "a")
		g.failNext(marks)
		sub.Write("NACK", "", append(got[0].AckHeaders(), "receipt:r")...)
		sub.ExpectError(rig.FaultCause)
		<-time.After(time.Minute)
		expectBodies(t, g, []string{"a"})
	})
}

func TestConsumersDrainWhileSendsAreRefused(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		g.Connect().SendAll(queue, "a", "b")
		g.Faults.Inject(func(batch *semantics.Batch) rig.Fault {
			if sends(batch) {
				return rig.Refused
			}
			return rig.NoFault
		})
		sub := g.Subscribe(queue, individual)
		g.Connect().ExpectRefusal(rig.FaultCause, "SEND", "destination:"+queue)
		for _, m := range sub.Expect("a", "b") {
			m.Ack()
		}
		g.Faults.Inject(nil)
		g.Restart()
		g.ExpectQueue(queue)
	})
}
