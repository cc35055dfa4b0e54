//go:build integration

package brokers

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/integration/internal/rig"
)

// rabbitCase is a gateway, not yet started, and the native side of its RabbitMQ.
type rabbitCase struct {
	*rig.Gateway
	t       *testing.T
	channel *amqp.Channel
}

func onRabbitMQ(t *testing.T, url, config string) rabbitCase {
	conn, err := amqp.Dial(url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	channel, err := conn.Channel()
	must(t, err)
	must(t, channel.Confirm(false))
	return rabbitCase{rig.Prepare(t, config, rig.RabbitMQAt(url)), t, channel}
}

func (r rabbitCase) createQueue(name string, arguments amqp.Table) {
	_, err := r.channel.QueueDeclare(name, true, false, false, false, arguments)
	must(r.t, err)
}

func (r rabbitCase) publish(exchange, key string, m amqp.Publishing) {
	m.DeliveryMode = amqp.Persistent
	confirmation, err := r.channel.PublishWithDeferredConfirm(exchange, key, true, false, m)
	if must(r.t, err); !confirmation.Wait() {
		r.t.Fatalf("RabbitMQ refused a message for %s", key)
	}
}

func (r rabbitCase) reader(queue string) (next func() amqp.Delivery) {
	deliveries, err := r.channel.Consume(queue, "", true, false, false, false, nil)
	must(r.t, err)
	return func() (d amqp.Delivery) {
		select {
		case d = <-deliveries:
		case <-time.After(r.Patience):
			r.t.Fatalf("nothing came from %s", queue)
		}
		return d
	}
}

func TestRabbitMQMessagesGetSelectorsCountsAndDeadLetters(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"classic", "quorum"} {
		t.Run(kind, func(t *testing.T) {
			r := onRabbitMQ(t, rig.RabbitMQHost(t).URL, nativeQueue)
			r.createQueue(r.Name("native"), amqp.Table{"x-queue-type": kind})
			r.publish("", r.Name("native"), amqp.Publishing{Body: []byte("small"), Headers: amqp.Table{"amount": int8(3)}})
			r.publish("", r.Name("native"), amqp.Publishing{Body: []byte("large"), Headers: amqp.Table{"amount": "12"}})
			r.publish("", r.Name("native"), amqp.Publishing{Body: []byte("poison"), Headers: amqp.Table{
				"amount": int64(20), "trace": amqp.Table{"hops": []any{"a", int32(1)}},
			}})
			r.Start()
			expectJMSOnNativeMessages(r.Gateway)
		})
	}
}

func TestSubscribersHearWhatIsPublishedToTheExchange(t *testing.T) {
	t.Parallel()
	r := onRabbitMQ(t, rig.RabbitMQHost(t).URL, "")
	r.Start()
	const selector = "selector:vip AND JMSPriority = 7"
	live := r.Subscribe(r.Topic("prices.*"), selector)
	r.Subscribe(r.Topic("prices.>"), append(durable, selector)...).Disconnect()
	publish := func(body string, vip bool) {
		r.publish("amq.topic", r.Name("prices.gold"), amqp.Publishing{
			Body: []byte(body), MessageId: body, CorrelationId: "c", Type: "price", ContentType: "text/plain", Priority: 7,
			// A native header cannot pass for one of STOMP's.
			Headers: amqp.Table{"vip": vip, "destination": "/queue/elsewhere", "content-length": "1"},
		})
	}
	publish("unselected", false)
	publish("live", true)
	live.Take("live").Has("destination:"+r.Topic("prices.gold"), "correlation-id:c", "type:price", "content-type:text/plain", "vip:true")
	r.Stop()
	publish("while no gateway ran", true)
	r.Start()
	r.Subscribe(r.Topic("prices.>"), append(durable, selector)...).Expect("live", "while no gateway ran")
}

func TestARabbitMQConsumerReadsWhatStompCommittedAndNothingEarly(t *testing.T) {
	t.Parallel()
	r := onRabbitMQ(t, rig.RabbitMQHost(t).URL, "")
	r.Start()
	r.Connect().Mark(r.Queue("q"))
	r.createQueue(r.Name("listener"), nil)
	must(t, r.channel.QueueBind(r.Name("listener"), "#", "amq.topic", false, nil))
	r.Connect().Mark(r.Topic("t"))
	for destination, queue := range map[string]string{r.Queue("q"): r.Name("q"), r.Topic("t"): r.Name("listener")} {
		c, next, sent := r.Connect(), r.reader(queue), time.Now()
		c.Send(destination, "far off", inAnHour)
		aborted, committed := c.Begin(), c.Begin()
		c.Send(destination, "aborted", aborted)
		c.Send(destination, binaryBody, committed, lengthOf(binaryBody), "region:EU", "correlation-id:c", "type:order", "priority:3")
		c.Send(destination, "delayed", committed, delayOf(time.Second))
		c.Do("ABORT", aborted)
		c.Do("COMMIT", committed)
		marker, m, delayed := next(), next(), next()
		if string(m.Body) != binaryBody || m.Headers["region"] != "EU" || m.CorrelationId != "c" || m.Type != "order" || m.MessageId == "" {
			t.Errorf("%s has %+v", queue, m)
		}
		if waited := time.Since(sent); string(marker.Body) != rig.Marker || string(delayed.Body) != "delayed" || waited < time.Second {
			t.Errorf("%s gave %q, %q and, after %v, %q", queue, marker.Body, m.Body, waited, delayed.Body)
		}
	}
}

func TestANativeConsumerSeesThePriority(t *testing.T) {
	t.Parallel()
	r := onRabbitMQ(t, rig.RabbitMQHost(t).URL, "")
	r.Start()
	r.Connect().Send(r.Queue("q"), "urgent", "priority:7")
	if got := r.reader(r.Name("q"))().Priority; got != 7 {
		t.Errorf("the basic property has priority %d, want 7", got)
	}
}
