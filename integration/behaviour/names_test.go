package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestOtherSpellingsNameTheSameDestination(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send("queue://"+strings.TrimPrefix(g.Queue("q"), "/queue/"), "url")
		c.Send(" "+g.Queue("q"), "padded")
		g.ExpectQueue(g.Queue("q"), "url", "padded")

		sub := g.Subscribe(g.Topic("#"))
		c.Send("topic://"+strings.TrimPrefix(g.Topic("a.b"), "/topic/"), "deep")
		sub.Expect("deep")
	})
}

func TestANameThatWouldSilentlyGetNothingIsRefused(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, name := range []string{"/queue/Consumer.A.VirtualTopic.T", "address::queue", "/temp-queue/x", g.Topic("#.a")} {
			g.Connect().ExpectRefusal("not supported", "SUBSCRIBE", "id:1", "destination:"+name)
		}
		g.Connect().ExpectRefusal("reply-to", "SEND", "destination:"+g.Queue("q"), "reply-to:/temp-queue/x")
	})
}
