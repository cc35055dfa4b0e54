package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestTheHighestCommonVersionIsChosen(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for opening, want := range map[string]string{
			"CONNECT\n":                                  "1.0",
			"CONNECT\naccept-version:1.0,1.1\n":          "1.1",
			"STOMP\naccept-version:1.1\n":                "1.1",
			"CONNECT\naccept-version:1.2,1.1,1.0\n":      "1.2",
			"STOMP\naccept-version:1.1,2.0\nhost:nope\n": "1.1",
			"CONNECT\nlogin:any\npasscode:a:b\\c\n":      "1.0",
		} {
			c := g.Dial()
			c.WriteRaw(opening + "\n\x00")
			c.AwaitConnected().Has("version:" + want)
			c.Disconnect()
		}
	})
}

func TestWithoutACommonVersionTheErrorListsOurs(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Dial()
		c.Write("CONNECT", "", "accept-version:2.0")
		c.ExpectError("version").Has("version:1.0,1.1,1.2")
	})
}

func TestConnectedHasWhatClientsLookFor(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		first := g.Connect("request-id:7").Connected.Has("response-id:7", "heart-beat:0,0").Headers
		if server := first["server"]; !strings.HasPrefix(server, "jmsgate/") || !strings.HasSuffix(server, " (ActiveMQ compatible)") {
			t.Errorf("the server is %q", server)
		}
		second := g.Connect().Connected.Headers
		if session := first["session"]; session == "" || session == "0" || session == second["session"] {
			t.Errorf("the sessions are %q and %q", session, second["session"])
		}
	})
}

func TestConnectComesFirstAndOnce(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Dial().ExpectRefusal("CONNECT", "SEND", "destination:"+g.Queue("q"))
		g.Connect().ExpectRefusal("connected", "CONNECT", "accept-version:1.2")
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestFramesMayFollowConnectWithoutWaiting(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Dial()
		c.WriteRaw("CONNECT\naccept-version:1.2\n\n\x00SEND\ndestination:" + g.Queue("q") + "\nk:a\\cb\n\nearly\x00DISCONNECT\nreceipt:bye\n\n\x00")
		c.AwaitConnected()
		c.AwaitReceipt("bye")
		c.ExpectEnd()
		g.ExpectQueue(g.Queue("q"), "early")[0].Has("k:a:b")
	})
}

func TestOneConnectionAtATimeHoldsAClientID(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		holder := g.Connect("client-id:shop")
		g.Connect("client-id:Shop")
		second := g.Dial()
		second.Write("CONNECT", "", "accept-version:1.2", "client-id:shop")
		second.ExpectError("shop", "in use")

		holder.Disconnect()
		g.Connect("client-id:shop").Close()
		g.Connect("client-id:shop").Sync()
	})
}
