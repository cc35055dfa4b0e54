package operations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

var (
	everything semantics.Destination
	back       semantics.Ref
	queue      = queueRef("q")
	dead       = queueRef("DLQ.q")
)

func queueRef(name string) semantics.Ref {
	return semantics.Ref{Destination: semantics.Destination{Kind: semantics.Queue, Name: name}}
}

func advance(by time.Duration) {
	time.Sleep(by)
	synctest.Wait()
}

func viewOf(t *testing.T, g *rig.InMemory, ref semantics.Ref) (view semantics.DestinationView) {
	for _, view = range g.Broker.Destinations(t.Context(), ref.Destination) {
		break
	}
	return view
}

func makeDeadLetters(g *rig.InMemory, labels ...string) {
	sub := g.Subscribe(queue.String(), individual)
	sub.SendAll(queue.String(), labels...)
	for range labels {
		sub.Next().Nack(reject)
	}
	sub.Disconnect()
}

func TestLookingKeepsNoIdleQueue(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		g.ExpectQueue(queue.String())
		g.ExpectQueue("/queue/paused")
		must(t, g.Broker.SetPaused(queueRef("paused"), true))
		var err error
		for range 150 {
			g.Broker.Destinations(t.Context(), everything)
			_, err = g.Broker.Browse(t.Context(), queue, semantics.BrowseRequest{})
			advance(2100 * time.Millisecond)
		}
		if rows := g.Broker.Destinations(t.Context(), everything); len(rows) != 1 || !rows[0].Paused || !errors.Is(err, semantics.ErrNotFound) {
			t.Errorf("browsing gave %v, and the list is %+v", err, rows)
		}
	})
}

func TestTheOldestAgeAndExpiriesFollowTheQueue(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		c, start := g.Connect(), time.Now()
		c.Send(queue.String(), "brief", fmt.Sprint("expires:", start.Add(time.Minute).UnixMilli()))
		advance(time.Second)
		c.Send(queue.String(), "lasting")
		expect(t, "the oldest", viewOf(t, g, queue).Oldest, start.UnixMilli())
		advance(2 * time.Minute)
		v := viewOf(t, g, queue)
		expect(t, "the oldest", v.Oldest, start.UnixMilli()+1000)
		expect(t, "the counters", v.Counters, semantics.Counters{Sent: 2, Expired: 1})
		backend := g.Broker.Backends(t.Context())[0]
		if backend.Failure != nil || backend.Counters != v.Counters || backend.Confirms.Count != 2 {
			t.Errorf("the backend: %+v", backend)
		}
	})
}

func TestConsumersSayWhyTheyStandBy(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		first := g.Subscribe(queue.String(), individual, "prefetch-count:1", "exclusive:true")
		g.Subscribe(queue.String(), "selector:n > 1")
		reasons := func() (all []string) {
			synctest.Wait()
			views, err := g.Broker.Consumers(queue)
			must(t, err)
			for _, v := range views {
				all = append(all, fmt.Sprintf("%s/%d/%s", v.Selector, v.Credit, v.StandsBy))
			}
			return all
		}
		const second = "n > 1/-1/another consumer is exclusive"
		expectAll(t, reasons(), "/1/", second)
		first.Send(queue.String(), "a")
		expectAll(t, reasons(), "/0/it holds all that it may without acknowledging", second)
		must(t, g.Broker.SetPaused(queue, true))
		first.Take("a").Ack()
		expectAll(t, reasons(), "/1/deliveries are paused", second)
	})
}

func TestEndlessTopicNamesAreForgotten(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		c := g.Connect()
		for _, n := range numbers(35_000) {
			c.Post("/topic/t."+n, "")
		}
		c.Sync()
		if rows := len(g.Broker.Destinations(t.Context(), everything)); rows < 10_000 || rows > 20_000 {
			t.Errorf("%d topics are listed", rows)
		}
		expect(t, "the total", g.Broker.Backends(t.Context())[0].Sent, 35_000)
	})
}

func TestACursorOutlivesItsClaim(t *testing.T) {
	rig.Bubble(t, "backends: {"+rig.NotAtomic+": {type: embedded, dir: d}}", func(t *testing.T, g *rig.InMemory) {
		g.Connect().SendAll(queue.String(), numbers(5)...)
		var got []string
		for request, more := (semantics.BrowseRequest{Limit: 2}), true; more; advance(time.Minute) {
			page, err := g.Broker.Browse(t.Context(), queue, request)
			must(t, err)
			for _, m := range page.Messages {
				got = append(got, string(m.Message.Body()))
			}
			request.Cursor, more = page.Next, page.Next != ""
		}
		expectAll(t, got, numbers(5)...)
		expect(t, "claimed", viewOf(t, g, queue).Claimed, false)
	})
}

func TestPurgeFreesAGroupThatRests(t *testing.T) {
	rig.Bubble(t, rig.Policy("redelivery_delay: 1h, redelivery_max_delay: 1h"), func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue.String(), individual, "prefetch-count:1")
		for _, body := range numbers(3) {
			sub.Send(queue.String(), body, "JMSXGroupID:g", "n:"+body)
		}
		sub.Take("0").Nack()
		sub.Take("0#2").Nack()
		expectAll(t, rig.Labels(sub.Arrived()))
		done, err := g.Broker.Purge(t.Context(), queue, semantics.Action{Selection: semantics.Selection{Selector: "n < 2"}})
		must(t, err)
		expect(t, "purged", done.Done, 2)
		sub.Take("2").Ack()
		advance(2 * time.Hour)
		sub.ExpectOnly()
	})
}

func TestRedriveLosesNothingToAFault(t *testing.T) {
	for _, backend := range []string{"whole", rig.NotAtomic} {
		for fault := rig.Refused; fault <= rig.FailedHalfAcked; fault++ {
			t.Run(backend+"/"+fault.String(), func(t *testing.T) {
				rig.Bubble(t, "backends: {"+backend+": {type: embedded, dir: d}}", func(t *testing.T, g *rig.InMemory) {
					makeDeadLetters(g, numbers(6)...)
					g.Faults.Inject(func(b *semantics.Batch) rig.Fault { return fault * rig.Fault(min(len(b.Sends), 1)) })
					if _, err := g.Broker.Redrive(t.Context(), dead, back, semantics.Action{}); !errors.Is(err, semantics.ErrUnavailable) {
						t.Fatalf("the redrive gave %v", err)
					}
					g.Faults.Inject(nil)
					_, err := g.Broker.Redrive(t.Context(), dead, back, semantics.Action{})
					must(t, err)
					got := rig.Labels(g.Subscribe(queue.String()).Arrived())
					if backend == rig.NotAtomic {
						got = slices.Compact(slices.Sorted(slices.Values(got)))
					}
					expectAll(t, got, numbers(6)...)
					g.ExpectQueue(dead.String())
				})
			})
		}
	}
}

func TestRedriveEndsWhileItsMessagesFailAgain(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		const count = 12
		makeDeadLetters(g, slices.Repeat([]string{strings.Repeat("x", 1<<20)}, count)...)
		sub, batches := g.Subscribe(queue.String(), individual), 0
		done, err := g.Broker.Redrive(t.Context(), dead, back, semantics.Action{Report: func(semantics.Progress) {
			batches++
			for _, m := range sub.Arrived() {
				m.Nack(reject)
			}
		}})
		must(t, err)
		expect(t, "redriven", done.Done, count)
		expect(t, "several batches", batches > 2, true)
	})
}

func TestRedriveStopsAtAFullQueueOrWhenCancelled(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		makeDeadLetters(g, numbers(5)...)
		g.Configure("destinations: [{match: /queue/q, max_backlog: 2}]")
		g.Restart()
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := g.Broker.Redrive(cancelled, dead, back, semantics.Action{}); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled redrive gave %v", err)
		}
		if done, err := g.Broker.Redrive(t.Context(), dead, back, semantics.Action{}); done.Done != 2 || !errors.Is(err, semantics.ErrFull) {
			t.Errorf("the redrive gave %+v, %v", done, err)
		}
		g.ExpectQueue(dead.String(), "2", "3", "4")
	})
}

func TestDelayedCountsFollowTheLadder(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		const count = 100
		c := g.Connect()
		for n := range count {
			c.Send(queue.String(), "", fmt.Sprint("delivery-delay:", (n+1)*7000))
		}
		g.Restart()
		advance(time.Second)
		for due := int64(0); due <= count; due++ {
			v := viewOf(t, g, queue)
			expect(t, "delayed and due", [2]int64{v.Delayed, v.Depth}, [2]int64{count - due, due})
			advance(7 * time.Second)
		}
	})
}

func TestASlowExportMeetsEachDelayedMessageOnce(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		c, want := g.Connect(), append(numbers(20), "series")
		for n, body := range want[:20] {
			c.Send(queue.String(), body, fmt.Sprint("delivery-delay:", 1_000_000+n*9000))
		}
		c.Send(queue.String(), "series", "AMQ_SCHEDULED_PERIOD:70000", "AMQ_SCHEDULED_REPEAT:1000")
		var got []string
		must(t, g.Broker.ExportDelayed(t.Context(), semantics.DelayedScope{}, func(item semantics.Exported) error {
			got = append(got, string(item.Message.Body()))
			advance(41 * time.Second)
			return nil
		}))
		slices.Sort(got)
		expectAll(t, got, slices.Sorted(slices.Values(want))...)
	})
}

func TestCancelReachesWhatIsNearlyDue(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue.String())
		sub.Send(queue.String(), "cancelled", "delivery-delay:500", "n:1")
		sub.Send(queue.String(), "kept", "delivery-delay:600")
		advance(400 * time.Millisecond)
		_, err := g.Broker.CancelDelayed(t.Context(), semantics.DelayedScope{}, semantics.Action{Selection: semantics.Selection{Selector: "n = 1"}})
		must(t, err)
		advance(202 * time.Millisecond)
		expectAll(t, rig.Labels(sub.Arrived()), "kept")
	})
}
