package timing

import (
	"io"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestConnectMustBeWholeWithinTenSeconds(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		silent, dribbling, punctual, start := g.Dial(), g.Dial(), g.Dial(), time.Now()
		for _, part := range []string{"\n", "CON", "NECT\n"} {
			advance(3 * time.Second)
			dribbling.WriteRaw(part)
		}
		punctual.Write("CONNECT", "")
		punctual.AwaitConnected()
		silent.ExpectError("CONNECT")
		dribbling.ExpectError("CONNECT")
		expectElapsed(t, start, 10*time.Second)
		advance(time.Minute)
		punctual.Disconnect()
	})
}

func TestWithoutHeartBeatsAConnectionMayIdle(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		clients := []*rig.Client{g.Connect(), g.Connect("heart-beat:0,60000"), g.Connect("accept-version:1.0", "heart-beat:1000,1000")}
		advance(time.Hour)
		for _, c := range clients {
			c.Disconnect()
		}
	})
}

func TestTheGatewaySendsOneLineFeedAtHalfTheInterval(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		socket := g.Socket()
		defer socket.Close()
		read := func() string {
			buffer := make([]byte, 1000)
			n, err := socket.Read(buffer)
			if err != nil {
				t.Fatal(err)
			}
			return string(buffer[:n])
		}
		if _, err := io.WriteString(socket, "CONNECT\naccept-version:1.2\nheart-beat:0,4000\n\n\x00"); err != nil {
			t.Fatal(err)
		}
		if connected := read(); !strings.Contains(connected, "\nheart-beat:4000,0\n") {
			t.Fatalf("got %q", connected)
		}
		for range 5 {
			last := time.Now()
			if beat := read(); beat != "\n" {
				t.Fatalf("got %q, want one line feed", beat)
			}
			expectElapsed(t, last, 2*time.Second)
		}
	})
}

func TestAClientThatMissesThreeBeatsIsLost(t *testing.T) {
	rig.Bubble(t, "destinations: [{match: /queue/q, max_deliveries: 1}]", func(t *testing.T, g *rig.InMemory) {
		sub := g.Connect("heart-beat:1000,0").Subscribe(queue, individual)
		sub.SendAll(queue, "oldest", "prefetched")
		for _, anyBytes := range []string{"\n", "\r\n", "BEG", "IN\ntransaction:x\n\n\x00"} {
			advance(2900 * time.Millisecond)
			sub.WriteRaw(anyBytes)
		}
		last := time.Now()
		sub.ExpectError("heart-beat")
		expectElapsed(t, last, 3*time.Second)
		g.ExpectQueue(queue, "prefetched#2")
		g.ExpectQueue("/queue/DLQ.q", "oldest")
	})
}

func TestAClientThatDoesNotReadCannotHoldUpAShutdown(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		socket := g.Socket()
		defer socket.Close()
		if _, err := io.WriteString(socket, "CONNECT\n\n\x00SUBSCRIBE\ndestination:/queue/q\nack:client\n\n\x00"); err != nil {
			t.Fatal(err)
		}
		body := strings.Repeat("x", 1<<20)
		g.Connect().Send(queue, body)
		advance(time.Second)
		start := time.Now()
		g.Restart()
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("the shutdown took %v", took)
		}
		g.ExpectQueue(queue, body+"#2")
	})
}
