package timing

import (
	"strconv"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

func TestTheLast100000IDsAreKept(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		const window, sent = 100_000, 110_000
		c := g.Connect()
		for n := range sent {
			c.Post(topic, "", "dedupe-id:"+strconv.Itoa(n))
		}
		c.Sync()
		for range 2 {
			sub := g.Subscribe(topic)
			for _, n := range []int{sent - window, sent - window/2, sent - 1} {
				sub.Send(topic, "duplicate", "dedupe-id:"+strconv.Itoa(n))
			}
			expectNow(t, sub)
			g.Restart()
		}
		sub := g.Subscribe(topic)
		sub.Send(topic, "forgotten", "dedupe-id:0")
		expectNow(t, sub, "forgotten")
	})
}

func TestIDsOutlastAnIdleQueueAndACrash(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		g.Connect().Send(queue, "a", "dedupe-id:1")
		g.CutPower(syncedOnly)
		g.Start()
		g.ExpectQueue(queue, "a")
		advance(time.Hour)
		g.Connect().Send(queue, "duplicate", "dedupe-id:1")
		g.ExpectQueue(queue)
	})
}

// This is what ids are for: a sender that was told of a failure sends again.
func TestARetryAfterAnyFailureLeavesOneMessage(t *testing.T) {
	for _, fault := range []rig.Fault{rig.Refused, rig.FailedUnstored, rig.FailedStored} {
		t.Run(fault.String(), func(t *testing.T) {
			rig.Bubble(t, rig.Policy("max_backlog: 2"), func(t *testing.T, g *rig.InMemory) {
				g.Faults.Inject(func(batch *semantics.Batch) rig.Fault {
					if len(batch.Sends) == 0 {
						return rig.NoFault
					}
					return fault
				})
				g.Connect().ExpectRefusal(rig.FaultCause, "SEND", "destination:"+queue, "dedupe-id:1")
				g.Faults.Inject(nil)
				advance(time.Minute)
				c := g.Connect()
				c.Send(queue, "", "dedupe-id:1")
				c.Send(queue, "fits")
				c.ExpectRefusal("max_backlog", "SEND", "destination:"+queue)
				expectNow(t, g.Subscribe(queue), "", "fits")
			})
		})
	}
}
