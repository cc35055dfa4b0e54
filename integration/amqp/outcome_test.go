package amqp_test

import (
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

var retryAtOnce = rig.Policy("max_deliveries: 3, redelivery_delay: 0s")

// filled is a wire with a producer on handle 0, a consumer on handle 1, and messages in their queue.
func filled(w *wire, g *rig.Gateway, bodies ...string) *wire {
	w.produce(0, g.Name("q"))
	w.send(0, bodies...)
	w.consume(1, g.Name("q"))
	return w
}

func TestOutcomes(t *testing.T) {
	onEach(t, retryAtOnce, func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g, "accepted", "too", "released", "modified", "failed", "bare", "not-here", "rejected")
		w.drain(1, 0, 8)
		w.settle(0, 1, accepted)
		for i, state := range []codec.Value{
			released, codec.NewComposite(codec.Modified), codec.NewComposite(codec.Modified, yes), nil,
			codec.NewComposite(codec.Modified, yes, yes), codec.NewComposite(codec.Rejected),
		} {
			w.settle(uint32(2+i), uint32(2+i), state)
		}
		expect(t, labels(w.drain(1, 8, 10)...), "released modified failed+ bare+")
		w.consume(2, g.Name("q"))
		expect(t, labels(w.drain(2, 0, 10)...), "not-here+")
		connect(t, g).receiver(g.DeadLetters("q"), nil).take("rejected")
	})
}

func TestOnlyALostConnectionCountsItsDeliveries(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g, "a")
		for _, leave := range []func(){
			func() { w.detach(1, yes); w.settle(0, 0, released) },
			func() { w.say(codec.EndFrame); w.await(codec.EndFrame) },
			func() { w.say(codec.CloseFrame); w.await(codec.CloseFrame) },
			func() { w.socket.Close() },
		} {
			expect(t, labels(w.drain(1, 0, 5)...), "a")
			leave()
			w = dial(t, g)
			w.consume(1, g.Name("q"))
		}
		w.credit(1, 0, 1)
		expect(t, labels(w.receive()), "a+")
	})
}

func TestQpidsReleaseCountsOnlyForAListenerThatThrew(t *testing.T) {
	onEmbedded(t, retryAtOnce, func(t *testing.T, g *rig.Gateway) {
		w := filled(dialAsQpid(t, g), g, "a", "b")
		// A consumer closes after a drain, or behind a message that it has not acknowledged.
		w.drain(1, 0, 2)
		w.settle(0, 0, released)
		w.settle(1, 1, released)
		w.credit(1, 2, 2)
		expect(t, labels(w.receive(), w.receive()), "a b")
		w.settle(3, 3, released)
		w.settle(2, 2, accepted)

		w.credit(1, 4, 10)
		for _, want := range []string{"b", "b+", "b++"} {
			d := w.receive()
			expect(t, labels(d), want)
			w.settle(d.id, d.id, released)
		}
		connect(t, g).receiver(g.DeadLetters("q"), nil).take("b")
	})
}

func TestSettlementModes(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		check(t, c.sender(g.Name("q"), &amqp.SenderOptions{SettlementMode: amqp.SenderSettleModeSettled.Ptr()}).Send(c.ctx, text("a"), nil))
		c.send(g.Name("q"), text("b"))
		second := c.receiver(g.Name("q"), &amqp.ReceiverOptions{Credit: -1, SettlementMode: amqp.ReceiverSettleModeSecond.Ptr()})
		check(t, second.IssueCredit(1))
		second.take("a")
		settled := c.receiver(g.Name("q"), &amqp.ReceiverOptions{RequestedSenderSettleMode: amqp.SenderSettleModeSettled.Ptr()})
		expect(t, settled.next().Value, "b")
		check(t, c.conn.Close())
		expect(t, labels(filled(dial(t, g), g).drain(1, 0, 5)...), "")
	})
}
