//go:build integration && linux

package rabbitmq_test

import (
	"bytes"
	"log/slog"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"jmsgate/adapters/adaptertest"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

// snare meddles with one connection, as the gateway writes a text to it.
type snare struct {
	text   string
	spring func(net.Conn)
}

type snared struct {
	net.Conn
	set *atomic.Pointer[snare]
}

func (c snared) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if s := c.set.Load(); s != nil && bytes.Contains(data[:n], []byte(s.text)) && c.set.CompareAndSwap(s, nil) {
		s.spring(c.Conn)
	}
	return n, err
}

// noLostLeases fails a test on a log line that tells of them.
type noLostLeases struct{ testing.TB }

func (t noLostLeases) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("leases; taking them again")) {
		t.Errorf("%s", line)
	}
	return len(line), nil
}

// newSnaredRig gives each call to the broker the least time, which is less than lag takes.
func newSnaredRig(t *testing.T, to string) (*adaptertest.Rig, *atomic.Pointer[snare]) {
	address, err := url.Parse(to)
	must(t, err)
	server, link, set := address.Host, new(proxy.Link), new(atomic.Pointer[snare])
	t.Cleanup(link.Cut)
	address.Host = proxy.Listen(t, func(near net.Conn) { link.Join(snared{near, set}, server) })
	o := options(t, address.String())
	o.Timeout, o.Log = 5*time.Second, slog.New(slog.NewTextHandler(noLostLeases{t}, nil))
	return adaptertest.NewRig(t, opener(o)), set
}

func lag(net.Conn)      { <-time.After(6 * time.Second) }
func hangUp(c net.Conn) { _ = c.Close() }

func TestAFailedDeclarationSparesTheLeases(t *testing.T) {
	r, set := newSnaredRig(t, node.VHost(t).URL)
	c, message := r.Claim("q"), adaptertest.Message("m", 10)
	r.Send(c.Store, message)
	entry := c.Expect(message)[0]
	for text, declare := range map[string]func(){
		"another":         func() { r.Store("another") },
		"jmsgate.held.q":  func() { c.Mark(entry, semantics.Attempts{Deliveries: 1}) },
		"jmsgate.follow.": func() { r.Follow("t") },
	} {
		set.Store(&snare{text, hangUp})
		if declare(); set.Load() != nil {
			t.Errorf("%s was not declared", text)
		}
	}
	c.Ack(entry)
}

func TestASlowFirstConsumerSparesTheLeasesOfOthers(t *testing.T) {
	r, set := newSnaredRig(t, node.VHost(t).URL)
	r.Claim("q")
	set.Store(&snare{"jmsgate-0", lag})
	r.Claim("slow").Expect()
}

func TestALockThatIsGrantedTooLateIsFreed(t *testing.T) {
	v := node.VHost(t)
	r, set := newSnaredRig(t, v.URL)
	store := r.Store("q")
	set.Store(&snare{"jmsgate.lock.q", lag})
	if _, err := store.Open(adaptertest.NewWatch()); err == nil {
		t.Fatal("the claim came in time")
	}
	r.Claim("next") // on the same connection, so the lock has been answered
	newRig(t, v.URL).Claim("q").Expect()
}

func TestAListedQueueNeedsNoDecoy(t *testing.T) {
	r, set := newSnaredRig(t, node.VHost(t).URL)
	r.Store("q")
	r.Reopen()
	set.Store(&snare{"decoy", func(net.Conn) { t.Error("a decoy was declared") }})
	r.Store("q")
}
