package bridges

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rig"
)

// stranger is a STOMP broker of no known kind.
type stranger struct {
	t      *testing.T
	end    string
	bodies chan string
}

// startStranger refuses a body in the words that objection gives for it, if any.
func startStranger(t *testing.T, objection func(body string) string) stranger {
	s := stranger{t: t, bodies: make(chan string, 100)}
	address := proxy.Listen(t, func(conn net.Conn) {
		defer conn.Close()
		for reader, answer := frame.NewReader(conn, frame.Limits{}), ""; !strings.HasPrefix(answer, "ERROR"); {
			f, err := reader.Next()
			for ; f == nil && err == nil; f, err = reader.Next() {
				if reader.Fill() != nil {
					return
				}
			}
			if err != nil {
				return
			}
			answer = s.answer(f, objection)
			_, _ = conn.Write([]byte(answer + "\n\n\x00")) // the next read fails too
		}
		_, _ = io.Copy(io.Discard, conn) // to close on what is unread would lose the answer
	})
	s.end = "{url: 'stomp://" + address + "', destination: /queue/far}"
	return s
}

func (s stranger) answer(f *frame.Frame, objection func(string) string) string {
	if f.Command != frame.Send {
		return "CONNECTED\nversion:1.2"
	}
	if words := objection(string(f.Body)); words != "" {
		return "ERROR\nmessage:" + words
	}
	s.bodies <- string(f.Body)
	return "RECEIPT\nreceipt-id:" + string(f.Get("receipt"))
}

func (s stranger) expect(bodies ...string) {
	s.t.Helper()
	var got []string
	for range bodies {
		select {
		case body := <-s.bodies:
			got = append(got, body)
		case <-time.After(time.Minute):
			s.t.Fatalf("the remote has only %q of %q", got, bodies)
		}
	}
	if !slices.Equal(got, bodies) {
		s.t.Fatalf("the remote has %q, want %q", got, bodies)
	}
}

func TestAMessageRefusedInUnknownWordsIsADeadLetterOnceALaterOneCrosses(t *testing.T) {
	t.Parallel()
	far := startStranger(t, func(body string) string { return map[string]string{"bad": "E17 not to my taste"}[body] })
	g := rig.Start(t, "bridges:\n"+bridged("/queue/in", far.end), rig.Embedded)
	g.Connect().SendAll("/queue/in", "a", "bad")
	far.expect("a")
	g.Connect().SendAll("/queue/in", "b", "c")
	far.expect("b", "c")
	if reason := g.Subscribe("/queue/DLQ.in").Take("bad").Headers["dead-letter-reason"]; !strings.Contains(reason, "not to my taste") {
		t.Errorf("the reason is %q", reason)
	}
}

// Each trouble lasts until after the bridge would have tried a later message.
func TestATroubleOfTheWholeRemoteMakesNoDeadLetter(t *testing.T) {
	t.Parallel()
	for words, refuses := range map[string]func(body string) bool{
		"E17 not today":     func(string) bool { return true },
		"the queue is full": func(body string) bool { return body == "long" },
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			var tries atomic.Int32
			far := startStranger(t, func(body string) string {
				if body == "long" {
					tries.Add(1)
				}
				if tries.Load() <= 12 && refuses(body) {
					return words
				}
				return ""
			})
			g := rig.Start(t, "bridges:\n"+bridged("/queue/in", far.end), rig.Embedded)
			g.Connect().SendAll("/queue/in", "long", "a", "b")
			far.expect("long", "a", "b")
			g.ExpectQueue("/queue/DLQ.in")
		})
	}
}
