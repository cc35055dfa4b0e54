//go:build integration && linux

package rabbitmq_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

// endings are the ways in which leases go back to the broker.
var endings = map[string]func(*adaptertest.Rig, *adaptertest.Claim, *proxy.Proxy){
	"close":   func(_ *adaptertest.Rig, c *adaptertest.Claim, _ *proxy.Proxy) { c.Close() },
	"restart": func(r *adaptertest.Rig, _ *adaptertest.Claim, _ *proxy.Proxy) { r.Reopen() },
	"crash": func(r *adaptertest.Rig, c *adaptertest.Claim, p *proxy.Proxy) {
		r.Apply(&semantics.Batch{SyncAcks: true})
		p.Cut()
		r.Close()
		p.Mend()
		r.Reopen()
	},
}

func TestHeldMessagesOutliveADeliveryLimitOfOne(t *testing.T) {
	for ending, end := range endings {
		for _, name := range []semantics.Destination{queue("ours"), queue("theirs"), private("own")} {
			t.Run(ending+"/"+name.Name, func(t *testing.T) {
				t.Parallel()
				v := node.VHost(t)
				v.Policy(map[string]any{"delivery-limit": 1})
				newNative(t, v.URL).declare("theirs", amqp.Table{"x-queue-type": "quorum"})
				p := proxy.New(t, v.URL)
				o := options(t, p.URL)
				o.Timeout = patience / 30
				r := adaptertest.NewRig(t, opener(o))
				r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "k", Value: []byte("v")}}, Sync: true})
				var messages []*semantics.Message
				attempts := semantics.Attempts{Deliveries: 3, Failures: 2}
				for round := range 5 {
					c := r.Open(name, r.Declare(name))
					if round < 2 {
						more := adaptertest.Messages(string(rune('a'+round)), 100, 10)
						r.Send(c.Store, more...)
						messages = append(messages, more...)
					}
					entries := c.Expect(messages...)
					if round == 0 {
						c.Mark(entries[0], attempts)
					} else if entries[0].Attempts != attempts {
						t.Fatalf("in round %d the attempts are %+v", round, entries[0].Attempts)
					}
					c.Ack(entries[7])
					messages = slices.Delete(messages, 7, 8)
					end(r, c, p)
				}
				if got := r.State(""); string(got["k"]) != "v" {
					t.Errorf("the state is %q", got)
				}
			})
		}
	}
}

// The renewal fails here for want of a held queue, as it would under an alarm.
func TestAMessageAtItsDeliveryLimitStaysLeasedUntilItIsRenewed(t *testing.T) {
	v := node.VHost(t)
	n := newNative(t, v.URL)
	n.declare("q", amqp.Table{"x-queue-type": "quorum"})
	n.publish("", "q", amqp.Publishing{MessageId: "m"})
	deliveries, err := n.Consume("q", "native", false, false, false, false, nil)
	must(t, err)
	for returns := 1; returns <= 20; returns++ {
		d := next(t, deliveries)
		if returns == 20 {
			must(t, n.Cancel("native", false))
		}
		must(t, d.Reject(true))
	}
	o := options(t, v.User(`^(q|jmsgate\.(lock|state).*)$`, ".*", ".*"))
	o.Timeout = 5 * time.Second
	r := adaptertest.NewRig(t, opener(o))
	c := r.Claim("q")
	message := c.Await(1)[0].Message
	c.Close()
	if _, err := c.Store.Open(adaptertest.NewWatch()); err == nil {
		t.Fatal("the lease went back")
	}
	n.declare("jmsgate.held.q", amqp.Table{"x-queue-type": "quorum"})
	r.Claim("q").Expect(message)
}

func TestTwinsWithoutAnIDAreAllKept(t *testing.T) {
	v := node.VHost(t)
	p := proxy.New(t, v.URL)
	n, r := newNative(t, v.URL), newRig(t, p.URL)
	r.Store("q")
	n.publish("", "q", slices.Repeat([]amqp.Publishing{{Body: []byte("twin")}}, 10)...)
	left := 10
	for range 3 {
		c := r.Claim("q")
		entries := c.All()
		// An acknowledgement that met the cut is not repeated, as it could hit a twin.
		if len(entries) != left && len(entries) != left+1 {
			t.Fatalf("%d twins are left, want %d or one more", len(entries), left)
		}
		c.Ack(entries[0])
		p.Cut()
		p.Mend()
		c.Ack(entries[1])
		left = len(entries) - 2
		r.Reopen()
	}
}

func TestManyMarksAreCompactedAndGoWithTheirMessages(t *testing.T) {
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	messages := adaptertest.Messages("m", 100, 10)
	c := r.Claim("q")
	r.Send(c.Store, messages...)
	for i, entry := range c.Expect(messages...) {
		c.Mark(entry, semantics.Attempts{Deliveries: uint32(i + 1)})
	}
	r.Reopen()
	if stored := n.waiting("jmsgate.held.q"); stored > 40 {
		t.Errorf("100 marks take %d messages", stored)
	}
	c = r.Claim("q")
	entries := c.Expect(messages...)
	for i, entry := range entries {
		if entry.Attempts.Deliveries != uint32(i+1) {
			t.Fatalf("message %d has the attempts %+v", i, entry.Attempts)
		}
	}
	c.Ack(entries...)
	r.Reopen()
	if stat, err := r.Store("q").Stat(); err != nil || stat.Depth != 0 {
		t.Errorf("an emptied queue gives %+v, %v", stat, err)
	}
}

func TestTheDepthOfAQuietQueueIsExact(t *testing.T) {
	t.Parallel()
	r, messages := newRig(t, node.VHost(t).URL), adaptertest.Messages("m", 500, 10)
	store := r.Store("q")
	expect := func(depth int64) {
		t.Helper()
		if stat, err := store.Stat(); err != nil || stat != (semantics.Stat{Depth: depth}) {
			t.Fatalf("got %+v and %v, want exactly %d", stat, err, depth)
		}
	}
	r.Send(store, messages...)
	expect(500)
	c := r.Claim("q")
	entries := c.Expect(messages...)
	c.Ack(entries[100:200]...)
	expect(400)
	c.Close()
	expect(400)
	c = r.Claim("q") // which renews them
	c.Ack(c.Await(400)[0])
	expect(399)
}

func TestATopicCostsTheBackendNoMemory(t *testing.T) {
	r := newRig(t, node.VHost(t).URL)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	first, before := r.Declare(topic("t.0")), heap()
	for i := range 200_000 {
		r.Declare(topic(fmt.Sprint("t.", i)))
	}
	if grown := heap() - before; grown > 4<<20 || r.Declare(topic("t.0")) != first {
		t.Errorf("the heap has grown by %d bytes, or the same name gave another Store", grown)
	}
}
