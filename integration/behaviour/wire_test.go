package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestEachVersionSendsReceivesAndAcknowledges(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, version := range versions {
			c, queue := g.Connect("accept-version:"+version), g.Queue(version)
			c.SendAll(queue, "a", "b", "c")
			sub := c.Subscribe(queue, individual)
			got := sub.Expect("a", "b", "c")
			got[0].Ack()
			got[1].Nack()
			sub.Take("b#2").Has("destination:" + queue).Ack()
			c.Disconnect()
			g.ExpectQueue(queue, "c#2")
		}
	})
}

// The frames are raw on both sides, so that a fault of the codec cannot cancel itself out.
func TestHeadersAreEscapedByEachPeersVersion(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, c := range []struct{ from, sent, to, want string }{
			{"1.2", `a\cb\\:c\cd\ne\rf\\n`, "1.2", `a\cb\\:c\cd\ne\rf\\n`},
			{"1.1", `a\cb:c\nd\\`, "1.2", `a\cb:c\nd\\`},
			{"1.2", `k:a\rb`, "1.1", "k:a\rb"},
			{"1.1", "k:a\rb", "1.2", `k:a\rb`},
			{"1.2", `k:a\cb\\c`, "1.0", `k:a:b\c`},
			{"1.0", `k:a:b\n`, "1.2", `k:a\cb\\n`},
			{"1.2", `k:unknown\t`, "1.2", `k:unknown\\t`},
			{"1.2", "k: padded ", "1.2", "k: padded "},
			{"1.0", "k: padded ", "1.2", "k:padded"},
			{"1.2", "k:", "1.1", "k:"},
			{"1.2", "größe:日本", "1.0", "größe:日本"},
		} {
			receiver := g.Connect("accept-version:" + c.to)
			receiver.Subscribe(g.Topic("t"))
			g.Connect("accept-version:" + c.from).WriteRaw("SEND\ndestination:" + g.Topic("t") + "\n" + c.sent + "\n\n\x00")
			if got := receiver.ReadRaw(); !strings.Contains(got, "\n"+c.want+"\n") {
				t.Errorf("%q on %s: want %q on %s, got %q", c.sent, c.from, c.want, c.to, got)
			}
			receiver.Close()
		}
	})
}

func TestOneTopicMessageIsRenderedForEachVersion(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		var subs []*rig.Subscription
		for _, version := range append(versions, versions...) {
			subs = append(subs, g.Connect("accept-version:"+version).Subscribe(g.Topic("t")))
		}
		g.Connect().Send(g.Topic("t"), "a", `k:a:b\c`)
		for _, sub := range subs {
			sub.Take("a").Has(`k:a:b\c`)
		}
	})
}

func TestALineBreakCannotForgeAHeaderOnVersion10(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect().Send(g.Queue("q"), "a", "k:v\nforged:yes\n\nbody")
		g.Connect("accept-version:1.0").Subscribe(g.Queue("q")).Take("a").Lacks("forged")
	})
}

func TestLineEndsRepeatedHeadersAndSplitFrames(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		text := "\n\r\nSEND\r\ndestination:" + g.Queue("q") + "\r\ndestination:/queue/\r\nk:first\r\nk:second\r\nreceipt:r\r\n\r\nbody\r\n\x00\r\n\n"
		for i := range len(text) {
			c.WriteRaw(text[i : i+1])
		}
		c.AwaitReceipt("r")
		g.ExpectQueue(g.Queue("q"), "body\r\n")[0].Has("k:first")
	})
}

func TestBinaryBodiesArriveByteForByte(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		everyByte := make([]byte, 256)
		for i := range everyByte {
			everyByte[i] = byte(i)
		}
		for _, version := range versions {
			sub := g.Connect("accept-version:" + version).Subscribe(g.Queue(version))
			sub.Send(g.Queue(version), string(everyByte), "content-length:256")
			sub.Send(g.Queue(version), "", "content-length:0")
			sub.Send(g.Queue(version), "")
			sub.Expect(string(everyByte), "", "")
		}
	})
}

// On a MESSAGE, ActiveMQ's rule holds: a content-length means bytes.
func TestTextOrBytes(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		for _, c := range []struct {
			body, headers string
			sized         bool
		}{
			{"ab", "", false},
			{"ab", "content-length:2", true},
			{"ab", "content-length:2 content-type:text/plain;charset=utf-8", false},
			{"{}", "content-length:2 content-type:application/json", false},
			{"<>", "content-length:2 content-type:application/atom+xml", false},
			{"ab", "content-type:application/octet-stream", true},
			{"\xff\xfe", "content-type:text/plain", true},
			{"a\x00", "content-length:2 content-type:text/plain", true},
			{"ab", "content-length:2 amq-msg-type:text", false},
			{"ab", "amq-msg-type:bytes", true},
		} {
			sub.Send(g.Queue("q"), c.body, strings.Fields(c.headers)...)
			if _, sized := sub.Take(c.body).Headers["content-length"]; sized != c.sized {
				t.Errorf("%q with %q: content-length is there: %t", c.body, c.headers, sized)
			}
		}
	})
}
