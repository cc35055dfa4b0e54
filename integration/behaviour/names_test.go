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
