package timing

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

// The journal knows an acknowledged message by its id, which two messages of one store can share.
func TestACrashInACommitSparesAnotherMessageWithTheSameID(t *testing.T) {
	for name, twoNamesakes := range map[string]func(*rig.InMemory) (from string, kind []string){
		"composite": func(g *rig.InMemory) (string, []string) {
			g.Subscribe("/topic/*", durable...).Disconnect()
			g.Connect().Send("/topic/a,/topic/b", "a")
			return "/topic/*", durable
		},
		"dead letters": func(g *rig.InMemory) (string, []string) {
			subs := []*rig.Subscription{g.Subscribe(topic, individual), g.Subscribe(topic, individual)}
			g.Connect().Send(topic, "a")
			for _, sub := range subs {
				sub.Take("a").Nack("requeue:false")
			}
			return "/queue/DLQ.t", nil
		},
	} {
		for stored := range 5 {
			t.Run(fmt.Sprint(name, " after batch ", stored), func(t *testing.T) {
				rig.Bubble(t, "backends: {"+rig.NotAtomic+": {type: embedded, dir: data}}", func(t *testing.T, g *rig.InMemory) {
					from, kind := twoNamesakes(g)
					sub := g.Subscribe(from, append(kind, individual)...)
					tx := sub.Begin()
					sub.Expect("a", "a")[0].Ack(tx)
					sub.Send(queue, "result", tx)
					batches := 0
					g.Faults.Inject(func(*semantics.Batch) rig.Fault {
						if batches++; batches > stored {
							return rig.FailedUnstored
						}
						return rig.NoFault
					})
					sub.Write("COMMIT", "", tx)
					sub.Flush()
					synctest.Wait()
					g.CutPower(syncedOnly)
					g.Faults.Inject(nil)
					g.Start()
					advance(time.Minute)
					if len(g.Subscribe(from, kind...).Arrived()) == 0 {
						t.Error("the message that no one acknowledged is lost")
					}
				})
			})
		}
	}
}
