package fleet

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"jmsgate/semantics"
)

const patience = 20 * time.Second

func TestMain(m *testing.M) {
	gob.Register(echo{})
	goleak.VerifyTestMain(m)
}

type (
	proxyEnd = semantics.Stream[semantics.Order, semantics.Notice]
	hostEnd  = semantics.Stream[semantics.Notice, semantics.Order]
)

// echo is answered with its text, or never.
type echo struct {
	semantics.Question
	Text string
	Hang bool
}

// gateway is a member that only records what reaches it.
type gateway struct {
	*Links
	t       testing.TB
	changes chan string
	hosted  chan hostEnd
	hanging chan context.Context

	mu     sync.Mutex
	logged bytes.Buffer
}

func listen(t testing.TB, address string) net.Listener {
	t.Helper()
	socket, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

func unserved(t testing.TB, socket net.Listener, options Options) *gateway {
	g := &gateway{t: t, changes: make(chan string, 100), hosted: make(chan hostEnd, 100), hanging: make(chan context.Context, 1)}
	if options.Advertise == "" {
		options.Advertise = "127.0.0.1:0"
	}
	options.Log = slog.New(slog.NewTextHandler(g, nil))
	g.Links = New(socket, options)
	t.Cleanup(g.Close)
	return g
}

func startOn(t testing.TB, socket net.Listener, options Options) *gateway {
	g := unserved(t, socket, options)
	g.Serve(g)
	return g
}

func start(t testing.TB, options Options) *gateway {
	return startOn(t, listen(t, "127.0.0.1:0"), options)
}

func pair(t testing.TB, options Options) (a, b *gateway) {
	a, b = start(t, options), start(t, options)
	a.meets(b)
	return a, b
}

func (g *gateway) meets(other *gateway) {
	g.t.Helper()
	g.Meet([]string{other.Self()})
	g.sees(other, true)
	other.sees(g, true)
}

func (g *gateway) Answer(ctx context.Context, question semantics.Question) semantics.Reply {
	q := question.(echo)
	if q.Hang {
		g.hanging <- ctx
		<-ctx.Done()
	}
	return semantics.Reply{Value: []string{g.Self(), q.Text}}
}

func (g *gateway) Host(_ *semantics.Attachment, stream hostEnd) { g.hosted <- stream }

func (g *gateway) Changed(member string, inReach bool) { g.changes <- fmt.Sprint(member, " ", inReach) }

func (g *gateway) Write(line []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.logged.Write(line)
}

func (g *gateway) log() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.logged.String()
}

func (g *gateway) logsOnce(text string) {
	g.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(g.log(), text) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	if n := strings.Count(g.log(), text); n != 1 {
		g.t.Fatalf("%q is %d times in the log:\n%s", text, n, g.log())
	}
}

func (g *gateway) sees(other *gateway, inReach bool) {
	g.t.Helper()
	if got, want := next(g.t, g.changes), fmt.Sprint(other.Self(), " ", inReach); got != want {
		g.t.Fatalf("changed: %s, want %s\n%s", got, want, g.log())
	}
}

func (g *gateway) attach(owner *gateway) (proxyEnd, hostEnd) {
	g.t.Helper()
	proxy, err := g.Attach(owner.Self(), &semantics.Attachment{Proxy: "consumer"})
	if err != nil {
		g.t.Fatal(err)
	}
	host := next(g.t, owner.hosted)
	g.t.Cleanup(proxy.Close)
	g.t.Cleanup(host.Close)
	return proxy, host
}

func next[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func delivery(tag uint64, size int) semantics.Notice {
	draft := semantics.Draft{BodyKind: semantics.BytesBody, Body: bytes.Repeat([]byte{byte(tag)}, size)}
	return semantics.Notice{Kind: 1, Tag: tag, Count: 2, Message: draft.Message()}
}

// drain returns all that comes before the stream fails.
func drain[Out, In any](stream semantics.Stream[Out, In]) (all []In) {
	for {
		batch, err := stream.Receive()
		if err != nil {
			return all
		}
		all = append(all, batch...)
	}
}

func background[T any](f func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- f() }()
	return result
}
