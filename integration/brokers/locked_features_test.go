//go:build integration

package brokers

import (
	"fmt"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// lockedFeatures each use the destinations of lockedConfig, and return what must hold after a restart.
var lockedFeatures = []struct {
	name string
	use  func(*rig.Gateway) (afterRestart func())
}{
	{"queues", useQueues},
	{"selectors", useSelectors},
	{"delay", useDelay},
	{"dead letters", useDeadLetters},
	{"topics", useTopics},
	{"durable subscriptions", useDurableSubscriptions},
	{"transactions", useTransactions},
	{"duplicate ids", useDuplicateIDs},
	{"what was not provisioned", useUnprovisioned},
}

func useEveryFeature(t *testing.T, g *rig.Gateway) {
	var checks []func()
	for _, feature := range lockedFeatures {
		t.Log("using", feature.name)
		checks = append(checks, feature.use(g))
	}
	g.Restart()
	for i, check := range checks {
		t.Log("after a restart:", lockedFeatures[i].name)
		check()
	}
}

func useQueues(g *rig.Gateway) func() {
	queue := g.Queue("plain")
	sub := g.Subscribe(queue, individual)
	sub.SendAll(queue, "a", "b", "c")
	sub.Expect("a", "b", "c")[1].Ack()
	sub.Disconnect()
	return func() { g.ExpectQueue(queue, "a#2", "c#2") }
}

func useSelectors(g *rig.Gateway) func() {
	queue, c := g.Queue("picked"), g.Connect()
	var misses []string
	for i := range 200 {
		misses = append(misses, fmt.Sprint("small ", i))
		c.Post(queue, misses[i], "amount:3")
	}
	c.Send(queue, "large", "amount:12")
	c.Subscribe(queue, individual, "selector:amount > 5").Take("large").Ack()
	return func() { g.ExpectQueue(queue, misses...) }
}

func useDelay(g *rig.Gateway) func() {
	queue := g.Queue("later")
	sub := g.Subscribe(queue)
	sub.Send(queue, "far off", inAnHour)
	sub.Send(queue, "soon", delayOf(1200*time.Millisecond))
	sub.Send(queue, "now")
	sub.Expect("now", "soon")
	sub.Unsubscribe()
	sub.Send(queue, "across the restart", delayOf(2*time.Second))
	return func() {
		sub := g.Subscribe(queue)
		sub.Take("across the restart")
		sub.ExpectOnly()
	}
}

func useDeadLetters(g *rig.Gateway) func() {
	queue := g.Queue("failing")
	sub := g.Subscribe(queue, individual)
	sub.Send(queue, "rejected")
	sub.Take("rejected").Nack("requeue:false")
	sub.Send(queue, "poison")
	sub.Take("poison").Nack()
	sub.Take("poison#2")
	return func() {
		g.Subscribe(queue, individual).Take("poison#3").Nack()
		g.ExpectQueue(g.DeadLetters("failing"), "rejected", "poison")[1].Has("original-destination:" + queue)
	}
}

func useTopics(g *rig.Gateway) func() {
	hear := func() {
		all, some := g.Subscribe(g.Topic("live")), g.Subscribe(g.Topic("live"), "selector:vip")
		all.Send(g.Topic("live"), "plain")
		all.Send(g.Topic("live"), "special", "vip:true")
		all.Expect("plain", "special")
		some.Take("special")
	}
	hear()
	return hear
}

func useDurableSubscriptions(g *rig.Gateway) func() {
	news := g.Topic("news")
	g.Connect().SendAll(news, "before any consumer", "rejected")
	sub := g.Subscribe(news, append(durable, individual)...)
	got := sub.Expect("before any consumer", "rejected")
	got[0].Ack()
	got[1].Nack("requeue:false")
	sub.Disconnect()
	g.Connect().Send(news, "kept")
	return func() {
		g.Subscribe(news, durable...).ExpectOnly("kept")
		g.ExpectQueue(g.DeadLetters("news"), "rejected")
	}
}

func useTransactions(g *rig.Gateway) func() {
	in, out, results := g.Queue("in"), g.Queue("out"), g.Topic("results")
	worker := g.Subscribe(in, individual)
	worker.Send(in, "order")
	order := worker.Take("order")
	for _, end := range []string{"ABORT", "COMMIT"} {
		tx := worker.Begin()
		order.Ack(tx)
		worker.Send(out, end, tx)
		worker.Send(results, end, tx)
		worker.Do(end, tx)
	}
	return func() {
		g.ExpectQueue(in)
		g.ExpectQueue(out, "COMMIT")
		g.Subscribe(results, "subscription-name:r", "durable:true", "shared:true").ExpectOnly("COMMIT")
	}
}

func useDuplicateIDs(g *rig.Gateway) func() {
	queue, c := g.Queue("once"), g.Connect()
	c.Send(queue, "first", "dedupe-id:1")
	c.Send(queue, "again", "dedupe-id:1")
	return func() {
		c := g.Connect()
		c.Send(queue, "after the restart", "dedupe-id:1")
		c.Send(queue, "second", "dedupe-id:2")
		g.ExpectQueue(queue, "first", "second")
	}
}

func useUnprovisioned(g *rig.Gateway) func() {
	refuse := func() {
		g.Connect().ExpectRefusal(g.Name("unprovisioned"), "SEND", "destination:"+g.Queue("unprovisioned"))
	}
	refuse()
	return refuse
}
