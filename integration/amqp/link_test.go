package amqp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

func TestSelectorsAndBrowsing(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		c.send(g.Name("q"), with(text("string"), "n", "2"), with(text("int"), "n", int32(2)), text("none"))
		w := dial(t, g)
		browser := codec.Terminus{Kind: codec.Source, Address: []byte(g.Name("q")), DistributionMode: []byte("copy")}
		w.attachReceiver(0, "browser", browser.Value())
		expect(t, labels(w.drain(0, 0, 2)...), "string int")
		expect(t, labels(w.drain(0, 2, 2)...), "none")
		expect(t, labels(w.drain(0, 4, 2)...), "")

		unknown := amqp.NewLinkFilter("mine", 0x99, "x")
		r := c.receiver(g.Name("q"), &amqp.ReceiverOptions{Filters: []amqp.LinkFilter{amqp.NewSelectorFilter("n > 1"), unknown}})
		r.take("int")
		expect(t, []any{r.LinkSourceFilterValue("apache.org:selector-filter:string"), r.LinkSourceFilterValue("mine")}, []any{"n > 1", nil})
		c.receiver(g.Name("q"), nil).take("string", "none")
	})
}

func TestADurableSubscriptionLastsUntilItsLinkIsClosed(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		source := codec.Terminus{Kind: codec.Source, Address: []byte(g.Name("t")), Durable: 2, Capabilities: codec.NewSymbol("topic")}
		w := dial(t, g)
		w.attachReceiver(0, "mine", source.Value())
		expect(t, w.attachReceiver(1, "mine", nil).IsNull(), true)
		w.expectError(w.await(codec.DetachFrame)[2], amqp.ErrCondResourceLocked, "consumer")
		w.say(codec.DetachFrame, number(1), yes) // closing a refused link deletes nothing
		w.detach(0, no)
		connect(t, g).send(g.Topic("t"), text("kept"))

		recalled, err := codec.ParseTerminus(w.attachReceiver(0, "mine", nil))
		check(t, err)
		expect(t, recalled.Address, source.Address)
		w.credit(0, 0, 1)
		expect(t, labels(w.receive()), "kept")
		expect(t, w.detach(0, yes).IsNull(), true)
		w.attachReceiver(0, "mine", nil)
		w.expectError(w.await(codec.DetachFrame)[2], amqp.ErrCondNotFound, "mine")
	})
}

func TestSTOMPAndAMQPShareASubscription(t *testing.T) {
	onEach(t, "", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		r := c.receiver(g.Name("t"), &amqp.ReceiverOptions{
			Name: "both|global", Credit: -1, SourceDurability: amqp.DurabilityUnsettledState, SourceCapabilities: []string{"topic", "shared", "global"},
		})
		sub := g.ConnectTo(stompListener).Subscribe(g.Topic("t"), "subscription-name:both", "durable:true", "shared:true", "ack:client", "prefetch-count:1")
		c.send(g.Topic("t"), text("a"), text("b"), text("c"))
		first := sub.Take("a")
		check(t, r.IssueCredit(1))
		r.take("b")
		check(t, r.Close(c.ctx))
		first.Ack()
		sub.Take("c")
	})
}

func TestAStalledSubscriberLosesOnlyItsLink(t *testing.T) {
	onEmbedded(t, "limits: {memory: 16MiB, max_message_size: 1MiB}", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g)
		w.consume(2, g.Topic("t"))
		large := text(strings.Repeat("x", 512<<10))
		connect(t, g).send(g.Topic("t"), slices.Repeat([]*amqp.Message{large}, 24)...)
		w.expectError(w.await(codec.DetachFrame)[2], amqp.ErrCondResourceLimitExceeded, "slow subscriber")
		w.say(codec.DetachFrame, number(2), yes)
		w.send(0, "a")
		expect(t, labels(w.drain(1, 0, 1)...), "a")
	})
}

func TestAMessageThatALinkCannotTakeStaysStored(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c, large := connect(t, g), strings.Repeat("x", 2000)
		options := &amqp.ReceiverOptions{Name: "mine", SourceDurability: amqp.DurabilityUnsettledState, MaxMessageSize: 1000}
		small := c.receiver(g.Topic("t"), options)
		c.send(g.Topic("t"), text(large))
		_, err := small.Receive(c.ctx, nil)
		expectCondition(t, err, amqp.ErrCondMessageSizeExceeded, "max-message-size is 1000")
		options.MaxMessageSize = 0
		expect(t, c.receiver(g.Topic("t"), options).take(large).Header.DeliveryCount, uint32(0))
	})
}

func TestASettledLinkDoesNotLoseWhatItCannotTake(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c, large := connect(t, g), strings.Repeat("x", 2000)
		c.send(g.Name("q"), text("before"), text(large), text("after"))
		w := dial(t, g)
		w.say(codec.AttachFrame, codec.NewString("in"), number(0), yes, codec.NewFixed(codec.Ubyte, codec.SendSettled), nil,
			terminus(codec.Source, g.Name("q")), nil, nil, nil, nil, codec.AppendUlong(nil, 1000))
		w.await(codec.AttachFrame)
		w.credit(0, 0, 10)
		expect(t, labels(w.receive()), "before")
		w.expectClose(amqp.ErrCondMessageSizeExceeded, "max-message-size is 1000")
		c.receiver(g.Name("q"), nil).take(large, "after")
	})
}

func TestNoLocal(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		r := c.receiver(g.Topic("t"), &amqp.ReceiverOptions{Filters: []amqp.LinkFilter{amqp.NewLinkFilter("no-local", 0x468C00000003, "NoLocalFilter{}")}})
		own := text("own")
		own.Properties = &amqp.MessageProperties{MessageID: "ID:of the client's"}
		c.send(g.Topic("t"), own)
		connect(t, g).send(g.Topic("t"), text("other"))
		r.take("other")
	})
}

func TestADynamicNodeEndsWithItsLink(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		owner, other := connect(t, g), connect(t, g)
		for _, kind := range []string{"temporary-queue", "temporary-topic"} {
			node := owner.sender("", &amqp.SenderOptions{DynamicAddress: true, TargetCapabilities: []string{kind}})
			r, sender := owner.receiver(node.Address(), nil), other.sender(node.Address(), nil)
			check(t, sender.Send(other.ctx, text("a"), nil))
			r.take("a")
			_, err := other.session.NewReceiver(other.ctx, node.Address(), nil)
			expectCondition(t, err, amqp.ErrCondNotFound, "only the connection")
			check(t, r.Close(owner.ctx))
			check(t, node.Close(owner.ctx))
			expectCondition(t, sender.Send(other.ctx, text("late"), nil), amqp.ErrCondNotFound, "temporary")
		}
	})
}

func TestARefusalLeavesTheConnectionOpen(t *testing.T) {
	onEmbedded(t, "auto_create: false\ndeclare: [/queue/@.q]\nlimits: {max_message_size: 1KiB}", func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		for _, address := range []string{g.Name("undeclared"), "a.*", "a\nb"} {
			_, err := c.session.NewSender(c.ctx, address, nil)
			expectCondition(t, err, amqp.ErrCondNotFound, "")
		}
		_, err := c.session.NewReceiver(c.ctx, g.Name("q"), &amqp.ReceiverOptions{Filters: []amqp.LinkFilter{amqp.NewSelectorFilter("a = ")}})
		expectCondition(t, err, amqp.ErrCondInvalidField, "selector")
		expectCondition(t, c.sender("", nil).Send(c.ctx, text("nowhere"), nil), amqp.ErrCondNotFound, "to")

		large := text(strings.Repeat("x", 1025))
		expectCondition(t, c.sender(g.Name("q"), nil).Send(c.ctx, large, nil), amqp.ErrCondResourceLimitExceeded, "1024")
		w := dial(t, g)
		w.produce(0, g.Name("q"))
		w.say(codec.TransferFrame, number(0), number(0), codec.NewBinary(nil), number(1), yes)
		w.expectError(w.await(codec.DetachFrame)[2], amqp.ErrCondNotImplemented, "message-format")

		c.send(g.Name("q"), text("fine"))
		c.receiver(g.Name("q"), nil).take("fine")
	})
}
