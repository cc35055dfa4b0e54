package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

// The language has its own tests. These show what a selector sees of a STOMP message.
func TestSelectorsSeeUntypedHeadersAndJMSFields(t *testing.T) {
	messages := [][]string{
		{"amount:12", "vip:true", "region:EU", "priority:4", "type:order", "correlation-id:c1"},
		{"amount:3", "vip:false", "region:US", "priority:3", "persistent:false"},
		{"amount:many", "vip:maybe", "region:Europe", "priority:2", "type:refund"},
		{"priority:1"},
	}
	cases := map[string]string{
		"amount > 5":                              "0",
		"NOT (amount > 5)":                        "1",
		"amount * 2 BETWEEN 5.5 AND 30":           "0 1",
		"amount = '12'":                           "0",
		"vip = TRUE":                              "0",
		"NOT vip":                                 "1",
		"region IN ('EU', 'US') AND amount < 5":   "1",
		"region = 'EU' OR region LIKE 'Eu%'":      "0 2",
		"region <> 'EU'":                          "1 2",
		"region IS NULL":                          "3",
		"Region IS NOT NULL":                      "",
		"priority > 2":                            "0 1",
		"JMSPriority = 2":                         "2",
		"type = 'order' OR JMSType = 'refund'":    "0 2",
		"JMSCorrelationID = 'c1'":                 "0",
		"JMSDeliveryMode = 'NON_PERSISTENT'":      "1",
		"JMSMessageID LIKE 'ID:%'":                "0 1 2 3",
		"JMSTimestamp > 1000000000000":            "0 1 2 3",
		"convert_string_expressions:amount >= 12": "0",
	}
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		for selector, want := range cases {
			for _, destination := range []string{g.Topic("t"), g.Queue("q")} {
				sub := c.Subscribe(destination, "selector:"+selector+" OR last")
				for i, body := range numbered(len(messages)) {
					c.Post(destination, body, messages[i]...)
				}
				c.Mark(destination, "last:true")
				if got := strings.Join(rig.Labels(sub.UntilMarker()), " "); got != want {
					t.Errorf("%s on %s: got %q, want %q", selector, destination, got, want)
				}
				sub.Unsubscribe()
				// A blank selector is none, and so takes whatever is left.
				rest := c.Subscribe(destination, "selector:")
				c.Mark(destination)
				rest.UntilMarker()
				rest.Unsubscribe()
			}
		}
	})
}

func TestConsumersWithDifferentSelectorsShareAQueue(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		for _, body := range numbered(6) {
			c.Send(g.Queue("q"), body, "n:"+body)
		}
		low := g.Subscribe(g.Queue("q"), individual, "selector:n BETWEEN 1 AND 3")
		held := low.Expect("1", "2", "3")
		high := g.Subscribe(g.Queue("q"), "selector:n BETWEEN 3 AND 4")
		high.Take("4")
		held[0].Ack()
		low.Disconnect()
		high.Take("3#2")
		g.ExpectQueue(g.Queue("q"), "0", "2#2", "5")
	})
}

func TestAMatchArrivesFromBehindManyMisses(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, misses := g.Connect(), numbered(200_000)
		c.SendAll(g.Queue("q"), misses...)
		c.Send(g.Queue("q"), "match", "wanted:true")
		sub := g.Subscribe(g.Queue("q"), "selector:wanted")
		sub.Take("match")
		c.Send(g.Queue("q"), "later match", "wanted:true")
		sub.Take("later match")
		g.ExpectQueue(g.Queue("q"), misses...)
	})
}

func TestADurableSelectorFiltersOnEntry(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		kind := with(sharedDurable, "selector:region IS NULL OR region = 'EU'")
		g.Subscribe(g.Topic("t"), kind...).Disconnect()
		g.Restart()
		c := g.Connect()
		c.Send(g.Topic("t"), "us", "region:US")
		c.Send(g.Topic("t"), "eu", "region:EU")
		c.Subscribe(g.Topic("t"), kind...).ExpectOnly("eu")
	})
}

func TestABadSelectorGivesItsPositionAndChangesNothing(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(g.Topic("t"), sharedDurable...).Disconnect()
		g.Connect().Send(g.Topic("t"), "kept")
		for _, destination := range []string{g.Queue("q"), g.Topic("t")} {
			c := g.Connect()
			c.Write("SUBSCRIBE", "", with(sharedDurable, "id:s", "destination:"+destination, "selector:amount > 5 AND ) = 1")...)
			c.ExpectError("selector", "16")
		}
		g.Subscribe(g.Topic("t"), sharedDurable...).ExpectOnly("kept")
	})
}
