package behaviour

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

const declarations = `
declare:
  - /queue/@.q
  - /topic/@.news
  - {topic: /topic/@.prices.>, subscription: billing, selector: "region IS NULL OR region = 'EU'"}
`

var declared = with(sharedDurable, "selector:region IS NULL OR region = 'EU'")

func TestADeclaredSubscriptionCollectsBeforeItsFirstConsumer(t *testing.T) {
	rig.Run(t, declarations, func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Topic("prices.gold"), "us", "region:US")
		c.Send(g.Topic("prices.gold"), "eu", "region:EU")
		g.Restart()
		g.Connect().Mark(g.Topic("prices.gold"))
		g.Subscribe(g.Topic("prices.>"), declared...).Expect("eu", rig.Marker)
	})
}

func TestAClientCannotReplaceOrDeleteADeclaredSubscription(t *testing.T) {
	rig.Run(t, declarations, func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Topic("prices.gold"), "kept")
		refuseSubscribe(g.Connect(), "declared", g.Topic("news"), declared...)
		refuseSubscribe(g.Connect(), "declared", g.Topic("prices.>"), with(sharedDurable, "selector:region = 'US'")...)
		g.Connect().ExpectRefusal("declared", "UNSUBSCRIBE", "id:s", named)
		g.Subscribe(g.Topic("prices.>"), declared...).Take("kept")
	})
}

func TestASubscriptionOutlivesItsDeclaration(t *testing.T) {
	rig.Run(t, declarations, func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Topic("prices.gold"), "kept")
		g.Configure("")
		g.Restart()
		sub := g.Subscribe(g.Topic("prices.>"), declared...)
		sub.Take("kept")
		sub.Unsubscribe(named)
	})
}

func TestWithoutAutoCreateOnlyDeclaredNamesWork(t *testing.T) {
	rig.Run(t, declarations+"auto_create: false", func(t *testing.T, g *rig.Gateway) {
		for _, destination := range []string{g.Queue("typo"), g.Topic("q"), g.Queue("news"), g.DeadLetters("typo")} {
			g.Connect().ExpectRefusal(destination, "SEND", "destination:"+destination)
			refuseSubscribe(g.Connect(), destination, destination)
		}
		refuseSubscribe(g.Connect(), "declared", g.Topic(">"))

		for _, name := range []string{"news", "prices.gold"} {
			g.Subscribe(g.Topic(name)).ExpectOnly()
		}
		_, got := holding(g, individual, "a")
		got[0].Nack("requeue:false")
		g.Subscribe(g.DeadLetters("q")).Take("a")
	})
}

func TestTheDeadLettersOfADeclaredPatternCanBeRead(t *testing.T) {
	rig.Run(t, declarations+"auto_create: false", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Topic("prices.>"), with(declared, individual)...)
		sub.Send(g.Topic("prices.gold"), "a")
		sub.Take("a").Nack("requeue:false")
		g.Subscribe(g.DeadLetters("prices.gold")).Take("a")
	})
}
