package timing

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/integration/internal/rig"
)

// The bodies of a backlog are loaded only as they are written, which here is held up.
func TestAnAutomaticConsumerLosesNothingAsItUnsubscribes(t *testing.T) {
	for name, stall := range map[string]time.Duration{"reads on": 0, "stalls": 5 * time.Second} {
		t.Run(name, func(t *testing.T) {
			rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
				bodies := flood()[:100]
				g.Connect().SendAll(queue, bodies...)
				g.Restart()
				leaving := g.Subscribe(queue)
				synctest.Wait()
				leaving.Write("UNSUBSCRIBE", "", "id:"+leaving.ID, "receipt:left")
				leaving.Flush()
				synctest.Wait()
				time.Sleep(stall)
				leaving.AwaitReceipt("left")

				var got []string
				for _, m := range append(leaving.Unread(), g.Subscribe(queue).Arrived()...) {
					got = append(got, m.Body)
				}
				if slices.Sort(got); stall > 0 {
					got = slices.Compact(got)
				}
				if slices.Sort(bodies); !slices.Equal(got, bodies) {
					t.Errorf("got %d messages of %d: %.2q", len(got), len(bodies), got)
				}
			})
		})
	}
}
