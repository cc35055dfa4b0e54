package rabbitmq

import (
	"testing"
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
