// Package brokers tests the gateway on backends that others share: a second gateway,
// native clients and, under the build tag integration, a broker's own limits and rights.
// Without the tag, Kafka is kfake.
package brokers

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	individual = "ack:client-individual"
	inAnHour   = "delivery-delay:3600000"
	binaryBody = "\x00\xff\r\n\x00"
)

var durable = []string{"subscription-name:s", "durable:true", "shared:true"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func delayOf(d time.Duration) string {
	return "delivery-delay:" + strconv.FormatInt(d.Milliseconds(), 10)
}

func lengthOf(body string) string { return "content-length:" + strconv.Itoa(len(body)) }

// eventually is for what a broker does by itself, and announces to no one.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(90 * time.Second)
	for poll := time.Tick(200 * time.Millisecond); !holds(); {
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// expectJMSOnNativeMessages takes a queue to which a native client has written the
// bodies small, large and poison in this order, with an amount of 3, 12 and 20.
func expectJMSOnNativeMessages(g *rig.Gateway) {
	sub := g.Subscribe(g.Queue("q"), individual, "selector:amount > 5")
	got := sub.Expect("large", "poison")
	id := "message-id:" + got[1].Headers["message-id"]
	got[0].Has("destination:"+g.Queue("q"), "amount:12", "priority:4", "persistent:true").Ack()
	got[1].Nack()
	sub.Take("poison#2").Has(id)
	g.Restart()

	sub = g.Subscribe(g.Queue("q"), individual, "selector:amount > 5")
	sub.Take("poison#3").Has(id).Nack()
	g.ExpectQueue(g.DeadLetters("q"), "poison")[0].Has(id, "amount:20", "original-destination:"+g.Queue("q"))
	sub.Disconnect()
	g.Restart()
	g.ExpectQueue(g.Queue("q"), "small")
}

// nativeQueue puts /queue/@.q on a topic or queue that is there already.
const nativeQueue = `destinations: [{match: /queue/@.q, native_name: "@.native", max_deliveries: 2}]`

// subscribeLastingly consumes from a queue, or from the durable subscription of a topic.
func subscribeLastingly(g *rig.Gateway, destination string, headers ...string) *rig.Subscription {
	if strings.HasPrefix(destination, "/topic/") {
		headers = append(headers, durable...)
	}
	return g.Subscribe(destination, headers...)
}
