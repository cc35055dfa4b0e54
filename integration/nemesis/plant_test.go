//go:build integration

package nemesis

import (
	"bytes"
	"context"
	"net"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"jmsgate/integration/nemesis/history"
)

// forger swallows one SEND on its way to the gateway. A BEGIN takes its place, so its receipt comes in turn.
type forger struct {
	net.Conn
	swallowed *atomic.Int64
}

var groupedSend = regexp.MustCompile(`SEND\n(?:.+\n)*destination:/queue/grouped\n(?:.+\n)*(receipt:.+\n)(?:.+\n)*\n(\d+) [\d ]*`)

func (f forger) Write(frames []byte) (int, error) {
	forged := frames
	if match := groupedSend.FindSubmatch(frames); match != nil {
		if id, _ := strconv.ParseInt(string(match[2]), 10, 64); f.swallowed.CompareAndSwap(0, id) {
			forged = bytes.Replace(frames, match[0], []byte("BEGIN\ntransaction:forged\n"+string(match[1])+"\n"), 1)
		}
	}
	_, err := f.Conn.Write(forged)
	return len(frames), err
}

func embedded(*world) cluster {
	return cluster{whole: func(context.Context) error { return nil }, entry: func(int) string { return "{type: embedded, dir: data}" }}
}

func TestAForgedReceiptShowsAsOneLostMessage(t *testing.T) {
	var swallowed atomic.Int64
	l := newLoad(newWorld(t, 1, embedded), 500)
	l.lateness, l.tamper = turnLength, func(conn net.Conn) net.Conn { return forger{conn, &swallowed} }
	v := l.run(l.settle)
	want := history.Message{Place: &grouped.Place, ID: int(swallowed.Load())}
	if lost := v.Broken[history.Lost]; len(v.Broken) != 1 || len(lost) != 1 || lost[0] != want {
		t.Fatalf("found %v, want only that %v is lost", v.Broken, want)
	}
	t.Logf("of %d messages, this one is lost:\n%s", v.Messages, v.Story(want))
}
