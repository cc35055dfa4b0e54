package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"jmsgate/semantics"
)

func (g *gateway) asks(other *gateway) {
	g.t.Helper()
	reply, err := g.Ask(g.t.Context(), other.Self(), echo{Text: "hi"})
	if got, _ := reply.Value.([]string); err != nil || !slices.Equal(got, []string{other.Self(), "hi"}) {
		g.t.Fatalf("got %v, %v", reply, err)
	}
}

func (g *gateway) reaches(want ...string) {
	g.t.Helper()
	slices.Sort(want)
	if got := g.InReach(); !slices.Equal(got, want) {
		g.t.Fatalf("in reach: %v, want %v\n%s", got, want, g.log())
	}
}

func TestMembersThatMeetAtOnceKnowEachOther(t *testing.T) {
	a, b, c := start(t, Options{}), start(t, Options{}), start(t, Options{})
	var meeting sync.WaitGroup
	meeting.Go(func() { a.Meet([]string{a.Self(), b.Self(), c.Self()}) })
	meeting.Go(func() { b.Meet([]string{a.Self(), b.Self(), c.Self()}) })
	meeting.Wait()
	a.reaches(b.Self(), c.Self())
	b.reaches(a.Self(), c.Self())
	c.reaches(a.Self(), b.Self())
	c.asks(a)
	c.asks(c)
}

func TestAMemberIsOutOfReachUntilItServes(t *testing.T) {
	a, b := start(t, Options{}), unserved(t, listen(t, "127.0.0.1:0"), Options{})
	a.Meet([]string{b.Self()})
	if _, err := a.Ask(t.Context(), b.Self(), echo{}); !errors.Is(err, semantics.ErrUnavailable) {
		t.Fatal(err)
	}
	b.Serve(b)
	a.sees(b, true)
}

func TestAQuestionEndsWithItsContext(t *testing.T) {
	a, b := pair(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	asked := hang(ctx, a, b)
	answering := next(t, b.hanging)
	cancel()
	if err := next(t, asked); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	next(t, answering.Done())
	a.asks(b)
}

func hang(ctx context.Context, from, to *gateway) <-chan error {
	return background(func() error {
		_, err := from.Ask(ctx, to.Self(), echo{Hang: true})
		return err
	})
}

// failsAllBetween checks that a fault ends calls and streams in both directions.
func failsAllBetween(t *testing.T, a, b *gateway, fault func()) {
	proxy, _ := a.attach(b)
	_, host := b.attach(a)
	asked := hang(t.Context(), a, b)
	next(t, b.hanging)
	hang(t.Context(), b, a)
	answering := next(t, a.hanging)
	fault()
	a.sees(b, false)
	next(t, background(func() []semantics.Notice { return drain(proxy) }))
	next(t, background(func() []semantics.Order { return drain(host) }))
	next(t, answering.Done())
	if err := next(t, asked); !errors.Is(err, semantics.ErrUnavailable) {
		t.Errorf("the question ended with %v", err)
	}
}

func TestARestartIsALossAndAReturn(t *testing.T) {
	a, b := pair(t, Options{})
	failsAllBetween(t, a, b, b.Close)
	a.reaches()
	b = startOn(t, listen(t, b.Self()), Options{})
	a.sees(b, true)
	a.asks(b)
}

func TestAForgottenMemberIsMetWhenItCalls(t *testing.T) {
	a, b := pair(t, Options{})
	b.Close()
	a.sees(b, false)
	a.Forget(b.Self())
	startOn(t, listen(t, b.Self()), Options{}).meets(a)
}

// valve is a listener whose connections can be made to stand still.
type valve struct {
	net.Listener
	shut sync.RWMutex
}

type valveConn struct {
	net.Conn
	valve *valve
}

func (v *valve) Accept() (net.Conn, error) {
	conn, err := v.Listener.Accept()
	return valveConn{conn, v}, err
}

func (c valveConn) Write(p []byte) (int, error) {
	c.valve.shut.RLock()
	defer c.valve.shut.RUnlock()
	return c.Conn.Write(p)
}

func TestSilenceOneWayIsALossForBoth(t *testing.T) {
	t.Parallel()
	socket := &valve{Listener: listen(t, "127.0.0.1:0")}
	a, b := start(t, Options{}), startOn(t, socket, Options{})
	a.meets(b)
	failsAllBetween(t, a, b, socket.shut.Lock)
	b.sees(a, false)
	a.logsOnce("silent for 3s")
	socket.shut.Unlock()
	a.sees(b, true)
	b.sees(a, true)
}

func TestAdminRequestsAreForwarded(t *testing.T) {
	a, b := pair(t, Options{})
	b.ServeAdmin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s %s %s", r.Method, r.URL.RequestURI(), body)
	}))
	response, err := (&http.Client{Transport: a}).Post("http://"+b.Self()+"/api/a%2Fb?x=1", "text/plain", strings.NewReader("body"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusTeapot || string(got) != "POST /api/a%2Fb?x=1 body" {
		t.Fatalf("got %s, %q", response.Status, got)
	}
}
