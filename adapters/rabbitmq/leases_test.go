package rabbitmq

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The broker closes the channel on a tag that it does not wait for, and a multiple
// acknowledgement must not cover a message that is still held.
func TestAcknowledgementsCoverExactlyWhatIsDue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list leases
		var owner consumer
		var lastTag uint64
		open, now := map[uint64]*lease{}, time.Unix(0, 0)
		settle := func(tag uint64) {
			if l := open[tag]; l == nil || !l.due {
				t.Fatalf("tag %d is not due", tag)
			}
			delete(open, tag)
		}
		t.Repeat(map[string]func(*rapid.T){
			"deliver": func(*rapid.T) {
				lastTag++
				open[lastTag] = list.add(lastTag, &owner)
			},
			"acknowledge": func(t *rapid.T) {
				if l := open[rapid.Uint64Range(0, lastTag).Draw(t, "tag")]; l != nil && !l.due {
					l.acknowledge(nil, now)
				}
			},
			"send": func(t *rapid.T) {
				now = now.Add(stragglerDelay / 2)
				all := rapid.Bool().Draw(t, "all")
				taken := list.take(now, all)
				for tag := uint64(1); tag <= taken.upTo; tag++ {
					if open[tag] != nil || tag == taken.upTo {
						settle(tag)
					}
				}
				for _, tag := range taken.singles {
					settle(tag)
				}
				if owner.open != len(open) || all && len(list.due) > 0 {
					t.Fatalf("%d leases are counted and %d due, and %d are open", owner.open, len(list.due), len(open))
				}
			},
		})
	})
}
