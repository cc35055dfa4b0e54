//go:build integration

package brokers

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rig"
)

// outlivingDelay is longer than a hardship takes on a quiet machine.
const outlivingDelay = 15 * time.Second

// outlive leaves in a queue a message that is held, one that no one selects and one
// that is delayed, for as long as hardship takes. That may restart the gateway.
func outlive(t *testing.T, g *rig.Gateway, hardship func(hold func())) {
	queue, c := g.Queue("q"), g.Connect()
	c.Send(queue, "unselected")
	c.Send(queue, "held", "wanted:true")
	c.Send(queue, "delayed", "late:true", delayOf(outlivingDelay))
	var held *rig.Frame
	var holder *rig.Subscription
	hold := func() {
		holder = g.Subscribe(queue, individual, "selector:wanted OR late")
		if held = holder.Next(); held.Body != "held" {
			t.Fatalf("want the held message, got %v", held)
		}
	}
	hold()
	hardship(hold)
	// On a slow machine it came due during the hardship, and has been delivered before.
	delayed := holder.Next()
	if delayed.Ack(); delayed.Body != "delayed" {
		t.Fatalf("want the delayed message, got %v", delayed)
	}
	g.Restart()
	hold()
	held.Ack()
	holder.Disconnect()
	g.ExpectQueue(queue, "unselected")
}

const foreignQueue = `destinations: [{match: /queue/@.q, native_name: "@.native"}]`

func TestMessagesOutliveRabbitMQsDeliveryLimitAndConsumerTimeout(t *testing.T) {
	t.Parallel()
	node := startImpatientRabbitMQ(t)
	for name, c := range map[string]struct {
		foreign amqp.Table
		policy  map[string]any
	}{
		// A policy overrules what the gateway declares, also on the stores of its delays.
		"own queue":             {policy: map[string]any{"delivery-limit": 3, "consumer-timeout": 3000}},
		"foreign quorum queue":  {foreign: amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": int64(3)}},
		"foreign classic queue": {foreign: amqp.Table{"x-queue-type": "classic"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := node.VHost(t)
			if c.policy != nil {
				host.Policy(c.policy)
			}
			r := onRabbitMQ(t, host.URL, "")
			if c.foreign != nil {
				r.Configure(foreignQueue)
				r.createQueue(r.Name("native"), c.foreign)
			}
			r.Start()
			outlive(t, r.Gateway, func(hold func()) {
				for range 5 {
					r.Restart()
					hold()
				}
				r.awaitConsumerTimeout()
			})
		})
	}
}

// awaitConsumerTimeout holds a message natively, until RabbitMQ closes the channel for it.
func (r rabbitCase) awaitConsumerTimeout() {
	closed := r.channel.NotifyClose(make(chan *amqp.Error, 1))
	r.createQueue(r.Name("canary"), nil)
	r.publish("", r.Name("canary"), amqp.Publishing{})
	_, err := r.channel.Consume(r.Name("canary"), "", false, false, false, false, nil)
	must(r.t, err)
	select {
	case <-closed:
	case <-time.After(r.Patience):
		r.t.Fatal("the node has no short consumer timeout")
	}
}

func TestMessagesOutliveKafkasRetention(t *testing.T) {
	t.Parallel()
	address := startKafka(t, kafkanode.Options{Settings: []string{"log.retention.ms=5000", "offsets.retention.minutes=1"}}).Address
	for name, config := range map[string]string{"own queue": "", "foreign topic": foreignQueue} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := onKafka(t, address, config)
			k.createTopic(k.Name("native"), 1, nil)
			k.Start()
			outlive(t, k.Gateway, func(hold func()) {
				k.awaitRetention()
				k.Restart()
				hold()
			})
			// With no offsets of a consumer group, there are none that could expire.
			groups, err := k.admin.ListGroups(t.Context())
			must(t, err)
			for group, fetched := range k.admin.FetchManyOffsets(t.Context(), groups.Groups()...) {
				if len(fetched.Fetched) > 0 {
					t.Errorf("group %s has committed offsets", group)
				}
			}
		})
	}
}

// awaitRetention writes a record to a topic with the broker's settings, and waits until it is gone.
func (k kafkaCase) awaitRetention() {
	canary := k.Name("canary")
	k.createTopic(canary, 1, nil)
	k.write(canary, record("", "", ""))
	eventually(k.t, "retention has removed a record", func() bool {
		starts, err := k.admin.ListStartOffsets(k.t.Context(), canary)
		return err == nil && starts[canary][0].Offset > 0
	})
}
