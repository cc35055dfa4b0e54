package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestABadFrameGetsAnErrorAndDisturbsNoOne(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		bystander, send := g.Subscribe(g.Queue("q")), "SEND\ndestination:"+g.Queue("q")+"\n"
		for text, word := range map[string]string{
			"PUBLISH\n\n\x00":                      "PUBLISH",
			"send\n\n\x00":                         "send",
			"MESSAGE\n\n\x00":                      "MESSAGE",
			"\x00\x00\x00\n":                       "command",
			send + "no colon\n\n\x00":              "no colon",
			send + "content-length:many\n\n\x00":   "content-length",
			send + "content-length:-1\n\n\x00":     "content-length",
			send + "content-length:2\n\nlong\x00":  "content-length",
			send + "content-length:67108865\n\nab": "67108864",
		} {
			c := g.Connect()
			c.WriteRaw(text)
			c.ExpectError(word)
		}
		bystander.ExpectOnly()
	})
}

func TestAFrameThatIsCutShortStoresNothing(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.WriteRaw("SEND\ndestination:" + g.Queue("q") + "\n\nno end")
		c.Drop()
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestAClientOfAnotherProtocolGetsAnError(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, greeting := range []string{"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "AMQP\x00\x01\x00\x00", "\x16\x03\x01\x02\x00\x01"} {
			c := g.Dial()
			c.WriteRaw(greeting)
			c.ExpectError("STOMP")
		}
	})
}

func TestABadHeaderValueIsNamed(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for command, headers := range map[string][]string{
			"SEND": {
				"priority:10", "priority:-1", "priority:", "priority:4.5", "expires:soon", "expires:-1", "expiration:1s",
				"delivery-delay:1.5", "delivery-delay:99999999999999999999", "delivery-time:noon", "AMQ_SCHEDULED_DELAY:x",
				"AMQ_SCHEDULED_PERIOD:x", "AMQ_SCHEDULED_REPEAT:x",
			},
			"SUBSCRIBE": {
				"ack:sometimes", "prefetch-count:-1", "prefetch-count:x", "activemq.prefetchSize:x", "durable:yes", "shared:2",
				"no-local:yes", "exclusive:1x", "browser:maybe", "consumer-window-size:x", "activemq.priority:high", "x-priority:1.5",
			},
			"NACK": {"requeue:perhaps"},
		} {
			watcher := g.Subscribe(g.Topic("t"))
			for _, header := range headers {
				name, _, _ := strings.Cut(header, ":")
				g.Connect().ExpectRefusal(name, command, header, "id:s", "destination:"+g.Topic("t"))
			}
			watcher.ExpectOnly()
		}
		for _, line := range []string{"noon", "61 * * * *", "0 0 30 2 *"} {
			g.Connect().ExpectRefusal(line, "SEND", "AMQ_SCHEDULED_CRON:"+line, "destination:"+g.Topic("t"))
		}
		for _, header := range []string{"heart-beat:1000", "heart-beat:a,b", "heart-beat:-1,0"} {
			c := g.Dial()
			c.Write("CONNECT", "", "accept-version:1.2", header)
			c.ExpectError("heart-beat")
		}
	})
}

func TestAMissingHeaderIsNamed(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for command, header := range map[string]string{
			"SEND": "destination", "SUBSCRIBE": "destination", "UNSUBSCRIBE": "id", "ACK": "id", "NACK": "id",
			"BEGIN": "transaction", "COMMIT": "transaction", "ABORT": "transaction",
		} {
			g.Connect().ExpectRefusal(header, command)
		}
		g.Connect("accept-version:1.1").ExpectRefusal("message-id", "ACK")
		refuseSubscribe(g.Connect("client-id:shop"), "subscription-name", g.Topic("t"), "durable:true")
		refuseSubscribe(g.Connect(), "subscription-name", g.Topic("t"), "shared:true")
	})
}

func TestABadDestinationIsExplained(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for destination, word := range map[string]string{
			"":                                "empty",
			"/queue/":                         "empty",
			"/private/delay.1s":               "/queue/",
			"/elsewhere/a":                    "/elsewhere/a",
			g.Queue("a\nb"):                   "control",
			g.Queue("\xff"):                   "UTF-8",
			g.Topic(">.a"):                    "wildcard",
			g.Queue(strings.Repeat("n", 600)): "limit",
		} {
			g.Connect().ExpectRefusal(word, "SEND", "destination:"+destination)
			refuseSubscribe(g.Connect(), word, destination)
		}
	})
}

func TestASubscriptionIDMustBeFreeToOpenAndKnownToClose(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		sub.Unsubscribe()
		sub.Do("SUBSCRIBE", "id:"+sub.ID, "destination:"+g.Queue("q"))
		sub.ExpectRefusal(sub.ID, "SUBSCRIBE", "id:"+sub.ID, "destination:"+g.Queue("other"))
		g.Connect().ExpectRefusal("ghost", "UNSUBSCRIBE", "id:ghost")
	})
}
