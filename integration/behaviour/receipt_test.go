package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestReceiptsComeInFrameOrder(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		queue, topic := "destination:"+g.Queue("q"), "destination:"+g.Topic("t")
		frames := [][]string{
			{"SEND", queue}, {"SEND", topic}, {"SEND", queue, "persistent:false"}, {"BEGIN", "transaction:x"},
			{"SUBSCRIBE", "id:s", topic}, {"SEND", queue, "transaction:x"}, {"SEND", queue, "delivery-delay:3600000"},
			{"COMMIT", "transaction:x"}, {"ACK", "id:unknown"}, {"UNSUBSCRIBE", "id:s"},
		}
		c, ids := g.Connect(), numbered(50*len(frames))
		for i, id := range ids {
			f := frames[i%len(frames)]
			c.Write(f[0], "", append(f[1:], "receipt:"+id)...)
		}
		for _, id := range ids {
			c.AwaitReceipt(id)
		}
		c.Disconnect()
	})
}

func TestAReceiptIDComesBackAsItWas(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		for _, id := range []string{"a:b\n\\c", " ", strings.Repeat("r", 10_000)} {
			c.Post(g.Queue("q"), "", "receipt:"+id)
			c.AwaitReceipt(id)
		}
	})
}

func TestADisconnectOrALostConnectionKeepsEarlierSends(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, end := range []func(*rig.Client){(*rig.Client).Disconnect, (*rig.Client).Drop} {
			c := g.Connect()
			for _, body := range numbered(300) {
				c.Post(g.Queue("q"), body)
			}
			end(c)
			g.ExpectQueue(g.Queue("q"), numbered(300)...)
		}
	})
}

func TestAnErrorFollowsEarlierReceiptsAndStopsLaterFrames(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Post(g.Queue("q"), "before", "receipt:1")
		c.Post(g.Queue("q"), "bad", "receipt:2", "priority:high")
		c.Post(g.Queue("q"), "after", "receipt:3")
		c.AwaitReceipt("1")
		c.ExpectError("priority").Has("receipt-id:2")
		g.ExpectQueue(g.Queue("q"), "before")
	})
}

// Closing a socket that has unread input resets it, which would discard the ERROR.
func TestAnErrorReachesAClientThatIsStillWriting(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c, body := g.Connect(), strings.Repeat("x", 64<<10)
		c.Post(g.Queue("q"), "bad", "priority:high")
		for range 256 { // more than the sockets' buffers hold
			c.Post(g.Queue("q"), body)
		}
		c.ExpectError("priority")
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestNoMessageFollowsTheReceiptOfAnUnsubscribe(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		bodies := numbered(5000)
		g.Connect().SendAll(g.Queue("q"), bodies...)
		sub := g.Subscribe(g.Queue("q"))
		sub.Take("0")
		sub.Unsubscribe()
		taken := 1 + len(sub.Unread())
		sub.Disconnect()
		expectLabels(t, sub.Unread())
		g.ExpectQueue(g.Queue("q"), bodies[taken:]...)
	})
}
