package amqp_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

func TestCreditAndDrain(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		w := dial(t, g)
		w.produce(0, g.Name("q"))
		w.send(0, "a", "b", "c", "d")
		w.consume(1, g.Name("q"))
		expect(t, labels(w.drain(1, 0, 0)...), "")
		expect(t, labels(w.drain(1, 0, 1)...), "a")
		w.credit(1, 1, 1)
		expect(t, labels(w.receive()), "b")
		// A flow that has not seen b yet gives only one more.
		expect(t, labels(w.drain(1, 1, 2)...), "c")
		expect(t, labels(w.drain(1, 3, 10)...), "d")

		w.send(0, "e") // no credit is left for it
		expect(t, labels(w.drain(1, 13, 10)...), "e")
		expect(t, labels(w.drain(1, 23, 10)...), "")
	})
}

func TestCreditCanBeTakenBack(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := dial(t, g)
		w.consume(0, g.Name("q"))
		w.credit(0, 0, 1<<32-1)
		w.flow(codec.Flow{HasLink: true, Echo: true})
		expect(t, w.await(codec.FlowFrame)[6], number(0))
		c := connect(t, g)
		c.send(g.Name("q"), text("a"))
		c.receiver(g.Name("q"), nil).take("a")
	})
}

func TestAClosedWindowHoldsBackOnlyItsSession(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		large := strings.Repeat("x", 2000)
		connect(t, g).send(g.Name("q"), text(large), text("b"))
		w := onSocket(t, g.Socket())
		w.open(codec.NewString("raw"), nil, number(512))
		w.begin(2).consume(0, g.Name("q"))
		w.flow(codec.Flow{IncomingWindow: 2, HasLink: true, LinkCredit: 5})
		payload := append(w.frame().Payload, w.frame().Payload...)

		w.channel = 1
		w.begin(wideWindow).produce(0, g.Name("other"))
		w.consume(1, g.Name("other"))
		w.send(0, "passes")
		w.received = 0
		expect(t, labels(w.drain(1, 0, 1)...), "passes")

		w.channel, w.received = 0, 2
		w.flow(codec.Flow{})
		rest := w.frame()
		rest.Payload = append(payload, rest.Payload...)
		expect(t, labels(w.finishDelivery(rest), w.receive()), large+" b")
	})
}

func TestALinkThatEndsInAClosedWindowReturnsItsMessages(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		large := strings.Repeat("x", 2000)
		connect(t, g).send(g.Name("q"), text(large), text("b"))
		w := onSocket(t, g.Socket())
		w.open(codec.NewString("raw"), nil, number(512))
		w.begin(1).consume(0, g.Name("q"))
		w.flow(codec.Flow{IncomingWindow: 1, HasLink: true, LinkCredit: 5})
		w.await(codec.TransferFrame)
		w.detach(0, yes)
		w.consume(0, g.Name("q"))
		expect(t, labels(w.drain(0, 0, 5)...), large+" b")
	})
}

func TestManyMessagesKeepTheirOrder(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		const count = 6000 // more than a producer's first credit, and than go-amqp's window
		c := connect(t, g)
		r, sender := c.receiver(g.Name("q"), &amqp.ReceiverOptions{Credit: count}), c.sender(g.Name("q"), nil)
		var receipts []amqp.SendReceipt
		for i := range count {
			receipt, err := sender.SendWithReceipt(c.ctx, text(strconv.Itoa(i)), nil)
			check(t, err)
			receipts = append(receipts, receipt)
		}
		for i, receipt := range receipts {
			state, err := receipt.Wait(c.ctx)
			check(t, err)
			expect(t, state, &amqp.StateAccepted{})
			r.take(strconv.Itoa(i))
		}
	})
}

func TestAnAbortedDeliveryIsDropped(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := dial(t, g)
		w.produce(0, g.Name("q"))
		w.post(0, textPayload("aborted"), nil, true)
		w.say(codec.TransferFrame, number(0), nil, nil, nil, nil, nil, nil, nil, nil, yes)
		w.sent++
		w.send(0, "whole")
		w.consume(1, g.Name("q"))
		expect(t, labels(w.drain(1, 0, 5)...), "whole")
	})
}
