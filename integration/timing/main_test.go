// Package timing has the cases that need long or exact waits. Each runs a whole
// gateway in a synctest bubble, whose clock jumps ahead whenever everything waits.
package timing

import (
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.uber.org/goleak"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	queue      = "/queue/q"
	topic      = "/topic/t"
	individual = "ack:client-individual"
	day        = 24 * time.Hour
	// rounding is how late a time may be, given that the wire counts in milliseconds.
	rounding = 2 * time.Millisecond
)

// syncedOnly is a power cut that spares nothing else.
var syncedOnly vfs.CrashCloneCfg

var durable = []string{"subscription-name:s", "durable:true", "shared:true"}

// advance moves the bubble's clock, and lets the gateway do what is then due.
func advance(by time.Duration) {
	time.Sleep(by)
	synctest.Wait()
}

func millis(header string, d time.Duration) string {
	return header + ":" + strconv.FormatInt(d.Milliseconds(), 10)
}

func expectElapsed(t *testing.T, since time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(since); got < want || got > want+rounding {
		t.Errorf("it took %v, want %v", got, want)
	}
}

// expectNow checks all that a subscription gets without the clock moving.
func expectNow(t *testing.T, sub *rig.Subscription, want ...string) {
	t.Helper()
	if got := rig.Labels(sub.Arrived()); !slices.Equal(got, want) {
		t.Errorf("got %.40q, want %.40q", got, want)
	}
}
