package behaviour

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestAMessageGetsTheJMSDefaults(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		before := time.Now().UnixMilli()
		g.Connect().SendAll(g.Queue("q"), "a", "b")
		g.Connect().SendAll(g.Queue("q"), "c")
		ids := map[string]bool{}
		for _, m := range g.ExpectQueue(g.Queue("q"), "a", "b", "c") {
			m.Has("persistent:true", "priority:4", "redelivered:false", "JMSXDeliveryCount:1", "destination:"+g.Queue("q"))
			if id := m.Headers["message-id"]; !strings.HasPrefix(id, "ID:") || ids[id] {
				t.Errorf("the id %q is malformed or repeated", id)
			}
			ids[m.Headers["message-id"]] = true
			if at, _ := strconv.ParseInt(m.Headers["timestamp"], 10, 64); at < before || at > time.Now().UnixMilli() {
				t.Errorf("the timestamp %d is not that of the send, after %d", at, before)
			}
		}
	})
}

func TestHeadersAreTheSameOnEachDeliveryAndAfterARestart(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		headers := []string{
			"correlation-id:c-1", "reply-to:" + g.Queue("replies"), "type:order", "content-type:text/csv",
			"priority:7", "expires:" + epochMillis(time.Now().Add(time.Hour)), "amount:012", "x-trace.id:",
		}
		sub := g.Subscribe(g.Queue("q"), individual)
		sub.Send(g.Queue("q"), "a", headers...)
		first := sub.Take("a").Has(headers...)
		headers = append(headers, "message-id:"+first.Headers["message-id"], "timestamp:"+first.Headers["timestamp"])
		first.Nack()
		sub.Take("a#2").Has(headers...)
		g.Restart()
		g.ExpectQueue(g.Queue("q"), "a#3")[0].Has(headers...)
	})
}

func TestProtocolHeadersOfASendAreNotPassedOn(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		tx := sub.Begin()
		sub.Send(g.Queue("q"), "a", tx, "delivery-delay:0", "AMQ_SCHEDULED_DELAY:0",
			"message-id:mine", "subscription:other", "ack:token", "redelivered:true", "JMSXDeliveryCount:5")
		sub.Do("COMMIT", tx)
		m := sub.Take("a").Lacks("receipt", "transaction", "delivery-delay", "AMQ_SCHEDULED_DELAY", "ack")
		if m.Headers["message-id"] == "mine" {
			t.Error("the sender chose the message id")
		}
	})
}

func TestNonPersistentMessagesKeepTheirPlace(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Post(g.Queue("q"), "a")
		c.Post(g.Queue("q"), "b", "persistent:false")
		c.Send(g.Queue("q"), "c", "persistent:true")
		g.ExpectQueue(g.Queue("q"), "a", "b", "c")[1].Has("persistent:false")
	})
}
