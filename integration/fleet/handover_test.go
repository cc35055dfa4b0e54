//go:build integration && linux

package fleet

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestAHandOverKeepsWhatConsumersArranged(t *testing.T) {
	onEachBroker(t, func(t *testing.T, b rig.Backend) {
		owner := rig.Start(t, listeners, b)
		second, third := owner.Twin(), owner.Twin()
		checks := []func(){
			electAnExclusiveConsumer(t, owner, second, third),
			replaceASubscription(owner, second),
			deleteASubscription(t, owner, second),
		}
		owner.Stop()
		for _, check := range checks {
			check()
		}
	})
}

func durable(name string, more ...string) []string {
	return append([]string{"subscription-name:" + name, "shared:true", "durable:true", individual}, more...)
}

// leaveUnacknowledged returns a connection whose closed consumer could still acknowledge a message.
func leaveUnacknowledged(owner, other *rig.Gateway, name string) *rig.Client {
	first := owner.Subscribe(owner.Topic(name), durable(name, "prefetch-count:1")...)
	first.Send(owner.Topic(name), "first")
	first.Take("first")
	s := other.Subscribe(owner.Topic(name), durable(name)...)
	s.Send(owner.Topic(name), "unacknowledged")
	s.Take("unacknowledged")
	s.Unsubscribe()
	first.Disconnect()
	return s.Client
}

func replaceASubscription(owner, other *rig.Gateway) (check func()) {
	c, topic, replaced := leaveUnacknowledged(owner, other, "replaced"), owner.Topic("replaced"), durable("replaced", "selector:absent IS NULL")
	owner.Subscribe(topic, replaced...).Disconnect()
	c.Send(topic, "backlog")
	return func() { c.Subscribe(topic, replaced...).ExpectOnly("backlog") }
}

func deleteASubscription(t *testing.T, owner, other *rig.Gateway) (check func()) {
	c, topic := leaveUnacknowledged(owner, other, "deleted"), owner.Topic("deleted")
	owner.Subscribe(topic, durable("deleted")...).Unsubscribe("subscription-name:deleted")
	return func() {
		c.Send(topic, "for no one")
		expectBodies(t, other, c.Subscribe(topic, durable("deleted")...), topic)
	}
}

func electAnExclusiveConsumer(t *testing.T, owner, second, third *rig.Gateway) (check func()) {
	queue := owner.Queue("exclusive")
	own(owner, queue)
	active := second.Subscribe(queue, individual, "exclusive:true")
	for range 4 {
		third.Subscribe(queue, individual, "exclusive:true")
	}
	active.Send(queue, "before")
	held := active.Take("before")
	return func() {
		held.Ack()
		active.Send(queue, "after")
		expectBodies(t, second, active, queue, "after")
	}
}
