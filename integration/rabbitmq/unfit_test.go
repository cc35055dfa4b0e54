//go:build integration && linux

package rabbitmq_test

import (
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/rabbitmq"
	"jmsgate/semantics"
)

// expectOnlySends checks that a queue takes a message, refuses a claim, and keeps the message.
func expectOnlySends(t *testing.T, r *adaptertest.Rig, n native, name, reason string) {
	t.Helper()
	r.Send(r.Store(name), adaptertest.Message("m", 10))
	_, err := r.Store(name).Open(adaptertest.NewWatch())
	expectMentions(t, err, name, reason)
	if reason != "stream" && n.waiting(name) != 1 { // a stream counts in its own time
		t.Errorf("%s has lost its message", name)
	}
}

func TestAQueueThatConsumingWouldEmptyIsRefused(t *testing.T) {
	t.Parallel()
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	long := strings.Repeat("long", 60)
	for _, name := range []string{"fleeting", long} {
		_, err := n.QueueDeclare(name, true, true, false, false, nil)
		must(t, err)
		expectOnlySends(t, r, n, name, "auto-delete")
	}
	n.declare("log", amqp.Table{"x-queue-type": "stream", "x-max-age": "1h"})
	expectOnlySends(t, r, n, "log", "stream")
	n.declare("strict", amqp.Table{
		"x-queue-type": "quorum", "x-delivery-limit": int32(0), "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "12",
		"x-single-active-consumer": true, "x-max-length": int16(50),
	})
	expectOnlySends(t, r, n, "strict", "delivery limit of 0")

	_, err := n.QueueDelete("fleeting", false, false, false)
	must(t, err)
	n.declare("fleeting", amqp.Table{"x-max-priority": uint8(5), "x-message-ttl": int64(3_600_000)})
	r.Claim("fleeting").Expect()

	warnings, err := rabbitmq.Warnings(options(t, v.URL), semantics.Needs{Stores: []semantics.Destination{queue("log"), queue("fleeting"), queue("later")}})
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "stream") {
		t.Errorf("the warnings are %q, with %v", warnings, err)
	}
}

func TestAStreamIsRefusedWithoutTheRightToConfigureIt(t *testing.T) {
	t.Parallel()
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.User(`^jmsgate\.`, ".*", ".*"))
	n.declare("log", amqp.Table{"x-queue-type": "stream"})
	expectOnlySends(t, r, n, "log", "stream")
	n.declare("plain", nil)
	r.Claim("plain").Expect()
}

func TestAPolicyWithADeliveryLimitOfZeroIsRefusedAndLosesNoState(t *testing.T) {
	t.Parallel()
	v := node.VHost(t)
	r := newRig(t, v.URL)
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "k", Value: []byte("v")}}, Sync: true})
	r.Close()
	v.Policy(map[string]any{"delivery-limit": 0})
	for range 100 { // a policy reaches an existing queue in its own time
		backend, err := rabbitmq.Open(options(t, v.URL))
		if err != nil {
			break
		}
		must(t, backend.Close())
	}
	_, err := rabbitmq.Open(options(t, v.URL))
	expectMentions(t, err, "delivery limit of 0")
	v.Policy(map[string]any{"delivery-limit": 5})
	for range 100 {
		if backend, err := rabbitmq.Open(options(t, v.URL)); err == nil {
			must(t, backend.Close())
			break
		}
	}
	if r.Reopen(); string(r.State("")["k"]) != "v" {
		t.Errorf("the state is %q", r.State(""))
	}
}
