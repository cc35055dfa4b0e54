package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestTheLimitOnABody(t *testing.T) {
	rig.Run(t, "limits: {max_message_size: 1000B}", func(t *testing.T, g *rig.Gateway) {
		largest := strings.Repeat("x", 1000)
		for _, headers := range [][]string{nil, {"content-length:1001"}} {
			c := g.Connect()
			c.Send(g.Queue("q"), largest)
			c.Post(g.Queue("q"), largest+"x", with(headers, "receipt:r")...)
			c.ExpectError("limit", "1000").Has("receipt-id:r")
			g.ExpectQueue(g.Queue("q"), largest)
		}
	})
}

func TestTheLimitsOnHeaders(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		var many []string
		for _, n := range numbered(998) { // with destination and receipt, 1000
			many = append(many, "h"+n+":"+n)
		}
		long := "k:" + strings.Repeat("v", 65_000)
		g.Connect().Send(g.Queue("q"), "many", many...)
		g.Connect().Send(g.Queue("q"), "long", long)
		g.Connect().ExpectRefusal("1000", "SEND", with(many, "destination:"+g.Queue("q"), "one:more")...)
		g.Connect().ExpectRefusal("65536", "SEND", "destination:"+g.Queue("q"), long+strings.Repeat("v", 536))

		endless := g.Dial()
		endless.WriteRaw("CONNECT\nk:" + strings.Repeat("v", 100_000))
		endless.ExpectError("65536")

		got := g.ExpectQueue(g.Queue("q"), "many", "long")
		got[0].Has(many...)
		got[1].Has(long)
	})
}

func TestTheLimitOnNames(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		longest := strings.Repeat("n", 512)
		g.Connect("client-id:"+longest).Subscribe(g.Topic("t"), "durable:true", "subscription-name:"+longest).ExpectOnly()
		refuseSubscribe(g.Connect(), "512", g.Topic("t"), "shared:true", "subscription-name:n"+longest)
		c := g.Dial()
		c.Write("CONNECT", "", "client-id:n"+longest)
		c.ExpectError("client id", "512")
	})
}

func TestTheLimitOnSelectorNesting(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		nested := func(depth int) string {
			return "selector:" + strings.Repeat("(", depth) + "a IS NULL" + strings.Repeat(")", depth)
		}
		g.Subscribe(g.Queue("q"), nested(30)).ExpectOnly()
		refuseSubscribe(g.Connect(), "nest", g.Queue("q"), nested(5000))
	})
}

func TestTheLimitOnOpenSubscriptions(t *testing.T) {
	rig.Run(t, "limits: {max_subscriptions: 2}", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Subscribe(g.Queue("q"))
		c.Subscribe(g.Topic("t")).Unsubscribe()
		c.Subscribe(g.Topic("t"))
		other := g.Subscribe(g.Topic("t"))
		refuseSubscribe(c, "limit is 2", g.Queue("q"))
		other.ExpectOnly()
	})
}

func TestTheLimitOnOpenTransactions(t *testing.T) {
	rig.Run(t, "limits: {max_transactions: 2}", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(g.Queue("q"), "dropped", c.Begin())
		c.Do("COMMIT", c.Begin())
		c.Do("ABORT", c.Begin())
		c.Begin()
		g.Connect().Begin()
		c.ExpectRefusal("limit is 2", "BEGIN", "transaction:third")
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestATransactionLargerThanMemoryIsRefusedAndFreed(t *testing.T) {
	rig.Run(t, smallMemory, func(t *testing.T, g *rig.Gateway) {
		c, bodies := g.Connect(), padded(10, 500<<10)
		tx := c.Begin()
		for _, body := range bodies {
			c.Post(g.Queue("q"), body, tx)
		}
		c.Write("COMMIT", "", tx, "receipt:r")
		c.ExpectError("transaction", "memory")

		c = g.Connect()
		tx = c.Begin()
		c.Send(g.Queue("q"), bodies[9], tx)
		c.Do("COMMIT", tx)
		g.ExpectQueue(g.Queue("q"), bodies[9])
	})
}
