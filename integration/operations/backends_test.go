package operations

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

func TestLookingIsExactAndDisturbsNothing(t *testing.T) {
	run(t, rig.Policy("alert_backlog: 5, redelivery_delay: 1h, redelivery_max_delay: 1h"), func(t *testing.T, o operator) {
		q, c := o.Queue("q"), o.Connect()
		c.SendAll(q, numbers(5)...)
		c.Send(q, "later", inAnHour)
		o.Subscribe(o.Topic("t"), durable...).Disconnect()
		c.SendAll(o.Topic("t"), "a", "b")
		row := o.row(q)
		if row.Depth != 5 || row.Sent != 5 || !row.Alert || row.OldestAge == 0 {
			t.Errorf("after the sends: %+v", row)
		}
		eventually(t, "the delayed message is counted", func() bool { return o.row(q).Delayed == 1 })
		expect(t, "the topic's depth", o.row(o.Topic("t")).Depth, 2)
		expect(t, "the topic's sends", o.row(o.Topic("t")).Sent, 2)
		expectAll(t, bodies(o.pages(api.Browse, api.Query{Destination: q, Limit: 2})), numbers(5)...)
		expectAll(t, bodies(o.pages(api.Browse, api.Query{Subscription: "s"})), "a", "b")

		sub := o.Subscribe(q, individual, "prefetch-count:1")
		sub.Take("0").Ack()
		sub.Take("1").Nack()
		sub.Take("1#2").Nack()
		sub.Take("2")
		row = o.row(q)
		row.OldestAge = 0
		expect(t, "the counts", row.Counts, api.Counts{Depth: 4, InFlight: 1, Delayed: 1, Consumers: 1, Sent: 5, Acknowledged: 1, Redelivered: 1})
		expect(t, "the alert", row.Alert, false)
		var states []string
		for _, m := range o.pages(api.Browse, api.Query{Destination: q}) {
			states = append(states, m.State)
		}
		expectAll(t, states, "resting", "in-flight", "waiting", "waiting")

		o.Restart()
		expect(t, "the depth after a restart", o.row(q).Depth >= 4, true)
		o.ExpectQueue(q, "2#2", "3", "4")
	})
}

func TestPurgeLeavesWhatConsumersHold(t *testing.T) {
	run(t, "", func(t *testing.T, o operator) {
		q, c := o.Queue("q"), o.Connect()
		for _, n := range numbers(1500) {
			c.Post(q, n, "n:"+n, "JMSXGroupID:g"+n[:1])
		}
		c.Sync()
		sub := o.Subscribe(q, individual, "prefetch-count:1", "exclusive:true")
		held := sub.Take("0")
		o.work(api.Purge, api.Query{Destination: q, Selector: "n < 1000", DryRun: true}, 999, 1)
		o.work(api.Purge, api.Query{Destination: q, Selector: "n < 1000", Limit: 9}, 9, 1)
		held.Ack()
		held = sub.Take("10")
		o.work(api.Purge, api.Query{Destination: q, Selector: "n <> 1499"}, 1488, 1)
		held.Ack()
		sub.Take("1499").Ack()
		expect(t, "the depth", o.row(q).Depth, 0)
		o.Restart()
		o.ExpectQueue(q)
	})
}

func TestRedriveGoesBackToTheOneSource(t *testing.T) {
	run(t, rig.Policy("dead_letter: /queue/@.dead"), func(t *testing.T, o operator) {
		q, topic, dead, c := o.Queue("q"), o.Topic("t"), o.Queue("dead"), o.Connect()
		namesake := func(client string) *rig.Subscription {
			return o.Connect("client-id:"+client).Subscribe(topic, individual, "subscription-name:s", "durable:true")
		}
		queued, failing, other, passing := o.Subscribe(q, individual), namesake("a"), namesake("b"), o.Subscribe(topic, individual)
		c.Send(q, "order", "dedupe-id:1")
		first := queued.Take("order")
		first.Nack(reject)
		c.Send(topic, "price")
		failing.Take("price").Nack(reject)
		passing.Take("price").Nack(reject)
		other.Take("price").Ack()
		c.Send(dead, "forged", "original-destination:"+q)
		expect(t, "the dead letters", o.row(q).DeadLettered, 1)

		o.work(api.Redrive, api.Query{Destination: dead, DryRun: true}, 2, 2)
		o.work(api.Redrive, api.Query{Destination: dead}, 2, 2)
		queued.Take("order").Has("message-id:"+first.Headers["message-id"], "destination:"+q).Lacks("original-destination", "dead-letter-reason").Nack(reject)
		failing.Take("price").Has("destination:" + topic).Lacks("original-subscription")
		other.ExpectOnly()
		o.work(api.Redrive, api.Query{Destination: dead, To: o.Queue("else")}, 3, 0)
		o.ExpectQueue(o.Queue("else"), "price", "forged", "order")
		o.ExpectQueue(dead)
	})
}

func TestPauseOutlivesARestart(t *testing.T) {
	run(t, "", func(t *testing.T, o operator) {
		q := api.Query{Destination: o.Queue("q")}
		o.Connect().Send(q.Destination, "a")
		must(t, o.do(api.Pause, q))
		o.Restart()
		expect(t, "paused", o.row(q.Destination).Paused, true)
		sub := o.Subscribe(q.Destination)
		sub.Send(q.Destination, "b")
		expectAll(t, rig.Labels(sub.Browse(q.Destination)), "a", "b")
		expectAll(t, rig.Labels(sub.Unread()))
		must(t, o.do(api.Resume, q))
		sub.ExpectOnly("a", "b")
	})
}

func TestAFullQueueStopsNoOthersRedrive(t *testing.T) {
	t.Parallel()
	o := operator{rig.Start(t, listeners+"destinations: [{match: /queue/a, max_backlog: 1}]", rig.Embedded), t}
	for _, queue := range []string{"/queue/a", "/queue/b"} {
		sub := o.Subscribe(queue, individual)
		sub.Send(queue, "dead")
		sub.Take("dead").Nack(reject)
		sub.Disconnect()
	}
	o.Connect().Send("/queue/a", "filling")
	if _, err := o.client().Work(t.Context(), api.Redrive, api.Query{Destination: "/queue/DLQ.>"}, nil, nil); err == nil || !strings.Contains(err.Error(), "full") {
		t.Errorf("the redrive ended with %v", err)
	}
	o.ExpectQueue("/queue/b", "dead")
}

func TestDelayedMessagesAreListedAndCancelled(t *testing.T) {
	run(t, "", func(t *testing.T, o operator) {
		q, c := o.Queue("q"), o.Connect()
		c.Send(q, "day", "delivery-delay:86400000", "kind:keep")
		c.Send(q, "hour", inAnHour)
		c.Send(q, "minutes", "delivery-delay:300000")
		c.Send(o.Topic("t"), "other", inAnHour)
		sub := o.Subscribe(o.Queue("ticks"))
		c.Send(o.Queue("ticks"), "tick", "AMQ_SCHEDULED_PERIOD:50", "AMQ_SCHEDULED_REPEAT:100000")
		series := sub.Take("tick").Headers["message-id"]
		sub.Take("tick")

		listed := o.pages(api.ListDelayed, api.Query{Destination: q, Limit: 2})
		if len(listed) != 3 || !slices.IsSortedFunc(listed, func(a, b api.Message) int { return int(a.DeliveryTime - b.DeliveryTime) }) {
			t.Fatalf("listed %+v", listed)
		}
		o.work(api.CancelDelayed, api.Query{DryRun: true}, 5, 0)
		o.work(api.CancelDelayed, api.Query{ID: series}, 1, 0)
		o.work(api.CancelDelayed, api.Query{Destination: q, Selector: "kind IS NULL"}, 2, 0)
		expect(t, "the count", o.row(q).Delayed, 1)
		o.Restart()
		o.work(api.CancelDelayed, api.Query{DryRun: true}, 2, 0)
	})
}

func TestDeleteTakesAQueueAndItsBinding(t *testing.T) {
	run(t, "", func(t *testing.T, o operator) {
		topic, q := "/topic/VirtualTopic."+o.Name("t"), api.Query{Destination: "/queue/Consumer.a.VirtualTopic." + o.Name("t")}
		bound, sub := o.Subscribe(q.Destination, individual), o.Subscribe(topic, append(durable, individual)...)
		o.Connect().Send(topic, "old")
		bound.Take("old")
		must(t, o.do(api.Pause, api.Query{Subscription: "s"}))
		if err := o.do(api.DeleteDestination, q); err == nil || !strings.Contains(err.Error(), "has a consumer") {
			t.Fatalf("deleting a queue in use: %v", err)
		}
		bound.Disconnect()
		sub.Disconnect()
		must(t, o.do(api.DeleteDestination, q))
		must(t, o.do(api.DeleteSubscription, api.Query{Subscription: "s"}))
		o.Connect().Send(topic, "unheard")
		expect(t, "queues", get[api.Page[api.Destination]](o, api.ListDestinations, api.Query{Destination: "/queue/>"}).Total, 0)
		o.ExpectQueue(q.Destination)
		o.Subscribe(topic, durable...).ExpectOnly()
	})
}

func TestAnExportIsRestoredWhole(t *testing.T) {
	run(t, "", func(t *testing.T, o operator) {
		// The export comes from another gateway, on the embedded backend.
		from := operator{rig.Start(t, listeners, rig.Embedded), t}
		q, topic, c, large := o.Queue("q"), o.Topic("t"), from.Connect(), strings.Repeat("x", 200_000)
		from.Subscribe(topic, append(durable, "selector:n > 1")...).Disconnect()
		c.SendAll(q, "dead", "failed", large)
		c.Send(topic, "kept", "n:2")
		c.Send(topic, "later", "n:2", inAnHour)
		sub := from.Subscribe(q, individual, "prefetch-count:1")
		sub.Take("dead").Nack(reject)
		id := "message-id:" + sub.Take("failed").Headers["message-id"]

		first := from.export()
		_, err := o.client().Work(t.Context(), api.Restore, api.Query{}, bytes.NewReader(first), nil)
		must(t, err)
		lines := func(export []byte) []string { return strings.Split(string(export), "\n")[1:] }
		expectAll(t, lines(o.export()), lines(first)...)

		o.work(api.Redrive, api.Query{Destination: o.DeadLetters("q")}, 1, 0)
		o.ExpectQueue(q, "failed#2", large, "dead")[0].Has(id)
		o.Subscribe(topic, append(durable, "selector:n > 1")...).Take("kept")
	})
}

func (o operator) export() []byte {
	o.t.Helper()
	var file bytes.Buffer
	_, err := o.client().Export(o.t.Context(), api.Query{}, &file, nil)
	must(o.t, err)
	return file.Bytes()
}

func TestAnotherGatewaysChangesAreSeen(t *testing.T) {
	rig.RunOn(t, rig.Brokers(), listeners, func(t *testing.T, g *rig.Gateway) {
		o, twin, q := operator{g, t}, operator{g.Twin(), t}, api.Query{Destination: g.Queue("q")}
		twin.Connect().SendAll(q.Destination, "a", "b")
		eventually(t, "the queue is measured", func() bool { return !o.row(q.Destination).Estimated })
		expect(t, "the depth", o.row(q.Destination).Depth, 2)
		must(t, twin.do(api.Pause, q))
		twin.Stop()
		sub := o.Subscribe(q.Destination)
		expect(t, "paused", o.row(q.Destination).Paused, true)
		o.work(api.Purge, api.Query{Destination: q.Destination, Limit: 1}, 1, 0)
		must(t, o.do(api.Resume, q))
		sub.ExpectOnly("b")
	})
}
