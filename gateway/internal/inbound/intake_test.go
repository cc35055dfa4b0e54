package inbound

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALargeFrameWaitsForAnEarlierOneButNotForEver(t *testing.T) {
	for name, c := range map[string]struct {
		firstTakes, wantWait time.Duration
	}{
		"the first finishes": {time.Second, time.Second},
		"the first stalls":   {time.Hour, intakePatience},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				in := &intake{limit: 2 * largeFrame, moved: make(chan struct{})}
				var first, second, small intakeShare
				start := time.Now()
				in.hold(&first, 3*largeFrame)
				in.hold(&small, largeFrame-1)
				if waited := time.Since(start); waited != 0 {
					t.Fatalf("the first large frame, or a small one, waited %s", waited)
				}
				defer time.AfterFunc(c.firstTakes, func() { in.hold(&first, 0) }).Stop()
				in.hold(&second, largeFrame)
				in.hold(&second, 2*largeFrame)
				if waited := time.Since(start); waited != c.wantWait {
					t.Errorf("the second waited %s, want %s", waited, c.wantWait)
				}
			})
		})
	}
}

func TestBehindAStalledSenderOnlyOneMoreReadsAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &intake{limit: largeFrame, moved: make(chan struct{})}
		in.hold(&intakeShare{}, largeFrame)
		admitted := make(chan time.Time)
		for range 2 {
			go func() {
				in.hold(&intakeShare{}, largeFrame)
				admitted <- time.Now()
			}()
		}
		if first, second := <-admitted, <-admitted; second.Sub(first) != intakePatience {
			t.Errorf("the second was let in %s after the first, want %s", second.Sub(first), intakePatience)
		}
	})
}
