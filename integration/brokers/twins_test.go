package brokers

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestOfTwoGatewaysOneConsumesAndBothSend(t *testing.T) {
	rig.RunOn(t, rig.Brokers(), "", func(t *testing.T, first *rig.Gateway) {
		queue := first.Queue("q")
		holder, second := first.Subscribe(queue, individual), first.Twin()
		second.Connect().ExpectRefusal("another gateway", "SUBSCRIBE", "id:s", "destination:"+queue)

		c := second.Connect()
		c.Send(queue, "plain")
		holder.Take("plain").Ack()
		c.Send(queue, "delayed", "delivery-delay:1200")
		holder.Take("delayed").Ack()
		tx := c.Begin()
		c.Send(queue, "one", tx)
		c.Send(queue, "two", tx)
		c.Do("COMMIT", tx)
		holder.Expect("one", "two")[0].Ack()

		first.Stop()
		heir := second.Subscribe(queue)
		heir.Take("two#2")
		// The stores of the delays change hands too.
		c.Send(queue, "delayed again", "delivery-delay:1200")
		heir.Take("delayed again")
		heir.ExpectOnly()
	})
}

func TestAnIdleGatewayGivesUpItsClaim(t *testing.T) {
	rig.RunOn(t, rig.Brokers(), "", func(t *testing.T, first *rig.Gateway) {
		queue, second := first.Queue("q"), first.Twin()
		sub := first.Subscribe(queue, individual)
		sub.SendAll(queue, "a", "b")
		sub.Expect("a", "b")[1].Ack()
		sub.Disconnect()
		eventually(t, "the second gateway can consume", func() bool {
			c := second.Connect()
			defer c.Close()
			c.Write("SUBSCRIBE", "", "id:s", "destination:"+queue, "selector:FALSE", "receipt:r")
			return c.Reply().Command == "RECEIPT"
		})
		second.ExpectQueue(queue, "a#2")
	})
}

func TestSubscribersOfOneGatewayHearWhatAnotherPublishes(t *testing.T) {
	rig.RunOn(t, rig.Brokers(), "", func(t *testing.T, first *rig.Gateway) {
		topic, second := first.Topic("t"), first.Twin()
		subs := []*rig.Subscription{first.Subscribe(topic), first.Subscribe(topic, durable...), second.Subscribe(topic)}
		second.Connect().SendAll(topic, "a", "b")
		for _, sub := range subs {
			sub.Expect("a", "b")
		}
		first.Stop()
		second.Connect().Send(topic, "while it was away")
		first.Start()
		first.Subscribe(topic, durable...).ExpectOnly("while it was away")
	})
}
