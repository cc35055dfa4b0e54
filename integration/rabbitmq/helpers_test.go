//go:build integration && linux

package rabbitmq_test

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// patience turns a hang into a failure.
const patience = time.Minute

func queue(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func topic(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Topic, Name: name}
}

func private(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Private, Name: name}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func next[T any](t testing.TB, events <-chan T) T {
	t.Helper()
	select {
	case event := <-events:
		return event
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// native is another program's client.
type native struct {
	*amqp.Channel
	t testing.TB
}

func newNative(t testing.TB, url string) native {
	t.Helper()
	conn, err := amqp.Dial(url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	ch, err := conn.Channel()
	must(t, err)
	must(t, ch.Confirm(false))
	return native{ch, t}
}

func (n native) declare(name string, arguments amqp.Table) {
	n.t.Helper()
	_, err := n.QueueDeclare(name, true, false, false, false, arguments)
	must(n.t, err)
}

func (n native) publish(exchange, key string, messages ...amqp.Publishing) {
	n.t.Helper()
	var confirms []*amqp.DeferredConfirmation
	for _, m := range messages {
		confirm, err := n.PublishWithDeferredConfirm(exchange, key, false, false, m)
		must(n.t, err)
		confirms = append(confirms, confirm)
	}
	for _, confirm := range confirms {
		if !confirm.Wait() {
			n.t.Fatal("a native publish was not confirmed")
		}
	}
}

func (n native) consume(queue string) <-chan amqp.Delivery {
	n.t.Helper()
	deliveries, err := n.Consume(queue, "", true, false, false, false, nil)
	must(n.t, err)
	return deliveries
}

func (n native) waiting(queue string) int {
	n.t.Helper()
	q, err := n.QueueDeclarePassive(queue, false, false, false, false, nil)
	must(n.t, err)
	return q.Messages
}

func (n native) awaitWaiting(queue string, count int) {
	n.t.Helper()
	for deadline := time.Now().Add(patience); n.waiting(queue) != count; { // each look takes a round trip
		if time.Now().After(deadline) {
			n.t.Fatalf("%s never had %d messages waiting", queue, count)
		}
	}
}
