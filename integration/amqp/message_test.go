package amqp_test

import (
	"bytes"
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

func bareMessages(t *testing.T) (all [][]byte) {
	for _, m := range []*amqp.Message{
		{Value: "grüße"}, {Value: ""}, {Value: []byte{0, 1}}, {Value: uint16(7)}, {Data: [][]byte{{}}},
		{Data: [][]byte{[]byte("a"), bytes.Repeat([]byte("b"), 300)}, Footer: amqp.Annotations{"sum": int32(1)}},
		{Sequence: [][]any{{"a", int8(1)}, {nil}}},
		{Value: map[string]any{"k": []int32{1, 2}}, ApplicationProperties: map[string]any{
			"ulong": uint64(1) << 63, "time": time.UnixMilli(5), "binary": []byte{0xff}, "float": float32(0.1), "null": nil, "": "",
			"priority": "mine", "CC": "x", "JMSXGroupID": "mine", "uuid": amqp.UUID{1}, "byte": int8(-1), "nul": "a\x00b",
		}},
		{Data: [][]byte{[]byte("{}")}, Properties: &amqp.MessageProperties{
			MessageID: amqp.UUID{1}, UserID: []byte{0xff}, To: new("elsewhere"), Subject: new(""), ReplyTo: new("topic://r"), CorrelationID: []byte{1},
			ContentType: new("application/json"), ContentEncoding: new("identity"), AbsoluteExpiryTime: new(time.Now().Add(time.Hour)),
			CreationTime: new(time.UnixMilli(1)), GroupID: new("g"), GroupSequence: new(uint32(0)), ReplyToGroupID: new("h"),
		}},
	} {
		payload, err := m.MarshalBinary()
		check(t, err)
		all = append(all, payload)
	}
	symbolic := append(codec.AppendSymbol([]byte{codec.Described}, "amqp:amqp-value:*"), codec.String32, 0, 0, 0, 1, 'a')
	return append(all, symbolic, []byte("\x00\x53\x73\x45\x00\x53\x74\xc1\x01\x00\x00\x53\x77\x40"), []byte("\x00\x53\x73\xc0\x03\x01\x53\x09"))
}

func TestTheBareMessageComesBackByteForByte(t *testing.T) {
	onEach(t, "declare: [{topic: /topic/@.t, subscription: all}]", func(t *testing.T, g *rig.Gateway) {
		messages, durable := bareMessages(t), codec.NewComposite(codec.Header, yes)
		w := dial(t, g)
		w.produce(0, g.Queue("q")+","+g.Topic("t"))
		for _, bare := range messages {
			expect(t, w.transfer(0, slices.Concat(durable, bare), nil), accepted)
		}
		w.socket.Close()
		g.Restart()

		w = dial(t, g)
		w.consume(0, g.Queue("q"))
		shared := codec.Terminus{Kind: codec.Source, Address: []byte(g.Name("t")), Durable: 2, Capabilities: codec.NewSymbols("shared", "global")}
		w.attachReceiver(1, "all|global", shared.Value())
		for handle := range uint32(2) {
			w.credit(handle, 0, 100)
			var got [][]byte
			for range messages {
				_, bare, err := codec.Cut(w.receive().payload)
				check(t, err)
				got = append(got, bare)
			}
			expect(t, got, messages)
		}
	})
}

func TestTheHeaderAndAnnotationsAreCarried(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c, annotations := connect(t, g), amqp.Annotations{"x-mine": "y", "x-opt-jms-msg-type": int8(5)}
		c.send(g.Name("q"), &amqp.Message{
			Header: &amqp.MessageHeader{Durable: true, Priority: 7, TTL: time.Hour}, Value: "a",
			Annotations: annotations, DeliveryAnnotations: amqp.Annotations{"x-hop": "one"},
		})
		m := c.receiver(g.Queue("q"), nil).take("a")
		expect(t, []any{m.Header.Durable, m.Header.Priority, m.Annotations, len(m.DeliveryAnnotations)}, []any{true, uint8(7), annotations, 0})
		if ttl := m.Header.TTL; ttl > time.Hour || ttl < 55*time.Minute {
			t.Errorf("it has %s to live", ttl)
		}
	})
}

func TestALargeMessageCrossesInSmallFrames(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		body := make([]byte, min(g.Backend.LargestBody/2, 3<<20))
		rand.Read(body)
		connect(t, g).send(g.Name("q"), amqp.NewMessage(body), text("after"))
		r := connectWith(t, g, &amqp.ConnOptions{MaxFrameSize: 513}).receiver(g.Name("q"), &amqp.ReceiverOptions{Credit: 2})
		if !bytes.Equal(r.next().GetData(), body) {
			t.Error("the body has changed")
		}
		r.take("after")
	})
}

func TestSTOMPReadsWhatAMQPSends(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		m := with(text("plain"), "amount", int32(12))
		m.Properties = &amqp.MessageProperties{MessageID: uint64(5), Subject: new("order"), CorrelationID: "c", ReplyTo: new("r"), GroupID: new("g")}
		connect(t, g).send(g.Name("q"), with(text("small"), "amount", int32(1)), m,
			with(amqp.NewMessage([]byte{0, 1}), "amount", 6.5), with(&amqp.Message{Value: map[string]any{"n": int32(1)}}, "amount", uint8(6)))
		sub := g.ConnectTo(stompListener).Subscribe(g.Queue("q"), "selector:amount > 5")
		sub.Take("plain").Has("amount:12", "message-id:ID:AMQP_ULONG:5", "type:order", "correlation-id:c", "reply-to:/queue/r", "JMSXGroupID:g").Lacks("content-length")
		sub.Take("\x00\x01").Has("content-length:2", "amount:6.5")
		sub.Take(`{"map":{"entry":[{"string":"n","int":1}]}}`).Has("transformation:jms-map-json")
	})
}

func TestAMQPReadsWhatSTOMPSends(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		s := g.ConnectTo(stompListener)
		s.Send(g.Queue("q"), "plain", "content-type:text/plain", "amount:12", "type:order", "priority:4", "JMSXGroupID:g")
		s.Send(g.Queue("q"), `{"map":{"entry":{"string":"n","short":1}}}`, "transformation:jms-map-json", "JMSXGroupID:g")
		s.Send(g.Queue("q"), "\x00\x01", "content-type:image/png", "content-length:2", "JMSXGroupID:g")
		r := connect(t, g).receiver(g.Name("q"), &amqp.ReceiverOptions{Credit: 3})
		m := r.take("plain")
		expect(t, []any{m.ApplicationProperties, *m.Properties.Subject, *m.Properties.GroupID, *m.Properties.To}, []any{map[string]any{"amount": "12"}, "order", "g", g.Name("q")})
		expect(t, r.next().Value, map[string]any{"n": int16(1)})
		expect(t, r.next().GetData(), []byte{0, 1})
	})
}

func TestEachProtocolAnswersTheOthersRequests(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c, s := connect(t, g), g.ConnectTo(stompListener)
		replies := c.receiver("", &amqp.ReceiverOptions{DynamicAddress: true})
		request := text("ping")
		request.Properties = &amqp.MessageProperties{MessageID: amqp.UUID{7}, ReplyTo: new(replies.Address())}
		c.send(g.Name("stomp"), request)
		asked := s.Subscribe(g.Queue("stomp")).Take("ping")
		s.Send(asked.Headers["reply-to"], "pong", "correlation-id:"+asked.Headers["message-id"], "content-type:text/plain")
		expect(t, replies.take("pong").Properties.CorrelationID, amqp.UUID{7})

		own := s.Subscribe("/temp-queue/mine")
		s.Send(g.Queue("amqp"), "ping", "reply-to:/temp-queue/mine", "content-type:text/plain")
		reply := text("pong")
		reply.Properties = &amqp.MessageProperties{To: c.receiver(g.Name("amqp"), nil).take("ping").Properties.ReplyTo}
		c.send("", reply)
		own.Take("pong")
	})
}

func TestCopiesShowWhatTheyGain(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		m := with(text("bad"), "mine", uint32(1))
		m.Properties = &amqp.MessageProperties{To: new(g.Name("q")), AbsoluteExpiryTime: new(time.Now().Add(time.Hour))}
		c.send(g.Name("q"), m)
		r := c.receiver(g.Name("q"), nil)
		check(t, r.RejectMessage(c.ctx, r.next(), nil))
		dead := c.receiver(g.DeadLetters("q"), nil).take("bad")
		expect(t, dead.ApplicationProperties, map[string]any{"mine": uint32(1), "original-destination": g.Queue("q"), "dead-letter-reason": "rejected by a consumer"})
		expect(t, []any{*dead.Properties.To, dead.Properties.AbsoluteExpiryTime == nil}, []any{"DLQ." + g.Name("q"), true})

		virtual := c.receiver("Consumer.A.VirtualTopic."+g.Name("t"), nil)
		c.send("topic://VirtualTopic."+g.Name("t"), text("copy"))
		expect(t, virtual.take("copy").ApplicationProperties, map[string]any{"original-destination": "/topic/VirtualTopic." + g.Name("t")})
	})
}

func TestDelaysAndActiveMQsProperties(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		const delay = 300 * time.Millisecond
		c := connect(t, g)
		r := c.receiver(g.Name("q"), nil)
		for _, delayed := range []func(m *amqp.Message){
			func(m *amqp.Message) {
				m.Annotations = amqp.Annotations{"x-opt-delivery-time": time.Now().Add(delay).UnixMilli() + 1}
			},
			func(m *amqp.Message) { m.Annotations = amqp.Annotations{"x-opt-delivery-delay": delay.Milliseconds()} },
			func(m *amqp.Message) { with(m, "AMQ_SCHEDULED_DELAY", delay.Milliseconds()) },
		} {
			start, m := time.Now(), text("late")
			delayed(m)
			c.send(g.Name("q"), m)
			m = r.take("late")
			if waited := time.Since(start); waited < delay || m.Annotations["x-opt-delivery-time"] == nil || len(m.ApplicationProperties) > 0 {
				t.Errorf("after %s came %v, %v", waited, m.Annotations, m.ApplicationProperties)
			}
		}
		c.send(g.Name("q"), with(text("once"), "_AMQ_DUPL_ID", "1"), with(text("twice"), "_AMQ_DUPL_ID", "1"), text("end"))
		r.take("once", "end")
		expectCondition(t, c.sender(g.Name("q"), nil).Send(c.ctx, with(text("x"), "AMQ_SCHEDULED_DELAY", "soon"), nil), amqp.ErrCondInvalidField, "AMQ_SCHEDULED_DELAY")
	})
}
