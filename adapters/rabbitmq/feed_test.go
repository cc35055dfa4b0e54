package rabbitmq

import (
	"testing"
	"testing/synctest"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

func TestOnlyASharedQueueBlamesAShortfallOnAnotherConsumer(t *testing.T) {
	for held, want := range map[bool]int64{false: 0, true: 5} {
		f := &feed{traffic: new(traffic), consumers: []*consumer{{prefetch: firstPrefetch}}}
		f.expect(5)
		if f.resolveDoubt(amqp.Queue{Consumers: 2}, time.Now(), held); f.shortfall(0) != want {
			t.Errorf("with held %t, %d messages are expected, want %d", held, f.shortfall(0), want)
		}
	}
}

func TestAConsumerWhoseLeasesWereJustRenewedStillCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := &consumer{retired: true}
		f := &feed{consumers: []*consumer{old, {}}}
		f.leases.add(1, old).discard()
		if f.leases.take(time.Now(), true); f.census() != 2 {
			t.Error("the broker may still count it, and it would pass for a native one")
		}
	})
}
