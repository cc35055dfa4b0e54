//go:build integration && linux

package rabbitmq_test

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

func TestNativeClientsShareAnExistingQueue(t *testing.T) {
	for _, kind := range []string{"classic", "quorum"} {
		t.Run(kind, func(t *testing.T) {
			v := node.VHost(t)
			n, r := newNative(t, v.URL), newRig(t, v.URL)
			n.declare("q", amqp.Table{"x-queue-type": kind, "x-max-length": int64(100)})
			n.declare("cc", nil)
			n.publish("", "q", amqp.Publishing{Body: []byte("{}"), ContentType: "application/json", Headers: amqp.Table{
				"count": int32(7), "nested": amqp.Table{"a": []any{true}}, "jmsgate-envelope": "damaged",
			}})
			c := r.Claim("q")
			in := c.Await(1)[0]
			if m := in.Message; m.BodyKind() != semantics.TextBody || m.Field("count").Bits != 7 || string(m.Field("nested").Text) != `{"a":[true]}` {
				t.Errorf("the native message has the head %q", m.Head())
			}
			c.Ack(in)
			c.Close()

			r.Send(c.Store, (&semantics.Draft{
				ID: []byte("ID:1"), ReplyTo: []byte("/queue/replies"), Persistent: true, Priority: 3, Body: []byte("out"),
				Properties: []semantics.Property{
					{Name: []byte("region"), Value: selector.UntypedValue([]byte("EU"))},
					{Name: []byte("amount"), Value: selector.LongValue(12)},
					{Name: []byte("CC"), Value: selector.UntypedValue([]byte("cc"))},
				},
			}).Message())
			out := next(t, n.consume("q"))
			got := []any{string(out.Body), out.MessageId, out.ReplyTo, out.Headers["JMSPriority"], out.Headers["region"], out.Headers["amount"], n.waiting("cc")}
			if want := []any{"out", "ID:1", "replies", int32(3), "EU", int64(12), 0}; !reflect.DeepEqual(got, want) {
				t.Errorf("the native client got %v, want %v", got, want)
			}
		})
	}
}

func TestNativeClientsShareTopics(t *testing.T) {
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	n.declare("tap", nil)
	must(t, n.QueueBind("tap", "a.b", "amq.topic", false, nil))
	all, hash := r.Follow(">"), r.Follow("a.#")
	sent := r.Publish("a.b", adaptertest.Message("m", 10))
	if got := next(t, n.consume("tap")); !bytes.Equal(got.Body, sent[0].Body()) {
		t.Errorf("the native client got %q", got.Body)
	}
	hash.Expect(r.Publish("a.#", adaptertest.Message("hash", 10))...)
	all.Take()
	n.publish("amq.topic", "jmsgate.own", amqp.Publishing{Body: []byte("hidden")})
	n.publish("amq.topic", "c", amqp.Publishing{Body: []byte("native")})
	if got := all.Take(); len(got) != 1 || string(got[0].Body()) != "native" {
		t.Errorf("the follower got %d messages, want the one outside the prefix", len(got))
	}
}

func TestAReplyReachesANativeClientsExclusiveQueue(t *testing.T) {
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	replies, err := n.QueueDeclare("", false, false, true, false, nil)
	must(t, err)
	r.Send(r.Store(replies.Name), adaptertest.Message("reply", 1))
	if got := next(t, n.consume(replies.Name)); got.MessageId != "reply" {
		t.Errorf("got %q", got.MessageId)
	}
}

func TestRenewedMessagesGoBackToNativeConsumers(t *testing.T) {
	for name, later := range map[string]int{"to an empty queue": 0, "when one comes": 3} {
		t.Run(name, func(t *testing.T) {
			v := node.VHost(t)
			n, r := newNative(t, v.URL), newRig(t, v.URL)
			messages := adaptertest.Messages("m", 5+later, 10)
			r.Send(r.Store("q"), messages[:5]...)
			first := r.Claim("q")
			first.Expect(messages[:5]...)
			first.Close()
			second := r.Claim("q")
			r.Send(second.Store, messages[5:]...)
			second.Expect(messages...)
			second.Close()
			_, err := second.Store.Stat() // waits for the claim to end
			must(t, err)
			deliveries := n.consume("q")
			for i := range messages {
				want := messages[(i+5)%len(messages)]
				if got := next(t, deliveries); got.MessageId != string(want.ID()) || got.Headers["jmsgate-held"] != nil {
					t.Fatalf("message %d is %s with the headers %v, want %s", i, got.MessageId, got.Headers, want.ID())
				}
			}
		})
	}
}

func TestABacklogStaysInTheBrokerUntilItIsRead(t *testing.T) {
	const backlog = 200_000
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	message := adaptertest.Message("miss", 200)
	for range backlog / 10_000 {
		messages := make([]*semantics.Message, 10_000)
		for i := range messages {
			messages[i] = message
		}
		r.Send(r.Store("q"), messages...)
	}
	r.Send(r.Store("q"), adaptertest.Message("match", 200))
	c := r.Claim("q")
	page, err := c.Read(0, 1)
	must(t, err)
	if waiting := n.waiting("q"); !page.More || waiting < backlog-1000 {
		t.Fatalf("after a small Read, More is %t and %d messages wait", page.More, waiting)
	}
	entries := c.All()
	if last := entries[len(entries)-1]; len(entries) != backlog+1 || !bytes.Equal(c.Body(last), adaptertest.Body("match", 200)) {
		t.Fatalf("read %d messages up to %s", len(entries), last.Message.ID())
	}
	c.Ack(entries...)
	c.Expect()
}

func TestAFullQueueFailsOnlyItsOwnSends(t *testing.T) {
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	n.declare("full", amqp.Table{"x-queue-type": "classic", "x-max-length": int64(0), "x-overflow": "reject-publish"})
	messages := adaptertest.Messages("m", 2, 10)
	failing := r.Start(&semantics.Batch{Sends: adaptertest.Sends(messages, r.Store("full"))})
	r.Send(r.Store("q"), messages...)
	if err := next(t, failing); !errors.Is(err, semantics.ErrRefused) {
		t.Errorf("a send to a full queue gave %v", err)
	}
}

func TestADeletedQueueEndsItsClaimAndIsMadeAgain(t *testing.T) {
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	c := r.Claim("q")
	_, err := n.QueueDelete("q", false, false, false)
	must(t, err)
	if cause := next(t, c.Watch.Ended); !strings.Contains(cause.Error(), "does not exist") {
		t.Errorf("the claim was lost with %v", cause)
	}
	message := adaptertest.Message("m", 10)
	r.Send(c.Store, message)
	r.Claim("q").Expect(message)
}

func TestLargeHeadsFitAFrameOrAreRefused(t *testing.T) {
	r := newRig(t, node.VHost(t).URL)
	withProperty := func(size int) *semantics.Message {
		var d semantics.Draft
		adaptertest.Message("m", 10).Unpack(&d)
		d.CorrelationID = bytes.Repeat([]byte("c"), 300)
		d.Properties = []semantics.Property{
			{Name: bytes.Repeat([]byte("a"), 300), Value: selector.UntypedValue([]byte("long name"))},
			{Name: []byte("large"), Value: selector.UntypedValue(bytes.Repeat([]byte("v"), size))},
		}
		return d.Message()
	}
	fitting, huge := withProperty(120<<10), withProperty(130<<10)
	public, own := r.Claim("q"), r.Open(private("p"), r.Declare(private("p")))
	if err := r.Try(&semantics.Batch{Sends: adaptertest.Sends([]*semantics.Message{huge}, public.Store)}); !errors.Is(err, semantics.ErrRefused) {
		t.Errorf("headers beyond a frame gave %v", err)
	}
	r.Send(public.Store, fitting)
	r.Send(own.Store, huge)
	public.Expect(fitting)
	own.Expect(huge)
}
