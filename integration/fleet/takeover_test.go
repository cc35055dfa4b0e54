//go:build integration && linux

package fleet

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/rig"
)

// launcher starts the first process of a fleet.
type launcher func(config string) *rig.Process

func TestProcesses(t *testing.T) {
	t.Parallel()
	binary := rig.Build(t)
	for name, test := range map[string]func(*testing.T, launcher){
		"ClientsOutliveAKilledOwner":     clientsOutliveTheOwner((*rig.Process).Kill),
		"ClientsOutliveAStoppedOwner":    clientsOutliveTheOwner((*rig.Process).Stop),
		"ARollingRestartLosesNothing":    aRollingRestartLosesNothing,
		"APausedOwnerIsDeposed":          aPausedOwnerIsDeposed,
		"JobsSpreadAndMove":              jobsSpreadAndMove,
		"AWrongSecretKeepsAGatewayApart": aWrongSecretKeepsAGatewayApart,
	} {
		t.Run(name, func(t *testing.T) {
			onEachBroker(t, func(t *testing.T, b rig.Backend) {
				test(t, func(config string) *rig.Process { return rig.StartBinary(t, binary, listeners+config, b) })
			})
		})
	}
}

func clientsOutliveTheOwner(end func(*rig.Process)) func(*testing.T, launcher) {
	return func(t *testing.T, launch launcher) {
		owner := launch("")
		second, third := owner.Twin(), owner.Twin()
		queue, out := owner.Queue("q"), owner.Queue("out")
		own(owner.Gateway, queue)
		acking := second.Subscribe(queue, individual, "prefetch-count:1")
		acking.SendAll(queue, "acked", "committed", "waiting")
		acked := acking.Take("acked")
		committing := third.Subscribe(queue, individual, "prefetch-count:1", "selector:JMSPriority = 4")
		committed, tx := committing.Take("committed"), committing.Begin()
		committing.Send(out, "result", tx)

		end(owner)
		ended := time.Now()
		acked.Ack()
		waiting := acking.Next()
		t.Logf("deliveries went on after %v", time.Since(ended))
		committed.Ack(tx)
		committing.Do("COMMIT", tx)
		if waiting.Body != "waiting" {
			t.Fatalf("got %v", waiting)
		}
		waiting.Ack()
		committing.Disconnect()
		expectBodies(t, second.Gateway, acking, queue)
		acking.Disconnect()

		second.Stop()
		third.Restart()
		third.ExpectQueue(queue)
		third.ExpectQueue(out, "result")
	}
}

// startLoad runs until it has sent its messages, and checks each delivery for loss, repeats and order.
func startLoad(ctx context.Context, g *rig.Gateway, load bench.Options) (await func() (bench.Result, error)) {
	load.URL, load.Persistent, load.Ack, load.Timeout = "stomp://"+g.Address(0), true, "client-individual", time.Minute
	var result bench.Result
	failure := make(chan error, 1)
	go func() {
		var err error
		result, err = bench.Run(ctx, load)
		failure <- err
	}()
	return func() (bench.Result, error) {
		err := <-failure
		return result, err
	}
}

func aRollingRestartLosesNothing(t *testing.T, launch launcher) {
	first := launch("")
	members := []*rig.Process{first, first.Twin(), first.Twin()}
	for i, owner := range members {
		queue, next := owner.Queue(fmt.Sprint("q", i)), members[(i+1)%len(members)]
		own(owner.Gateway, queue)
		await := startLoad(t.Context(), next.Gateway, bench.Options{Destination: queue, Receipts: 100, Rate: 2000, Duration: 1500 * time.Millisecond})
		o := operate(t, owner.Gateway)
		eventually(t, "messages flow", func() bool { return o.counts(queue).Acknowledged > 0 })
		owner.Restart()
		_, err := await()
		must(t, err)
		owner.ExpectQueue(queue)
	}
}

func aPausedOwnerIsDeposed(t *testing.T, launch launcher) {
	owner := launch("")
	other := owner.Twin()
	queue, out := owner.Queue("q"), owner.Queue("out")
	stale := owner.Subscribe(queue, individual)
	stale.Send(queue, "m")
	held, tx := stale.Take("m"), stale.Begin()
	held.Ack(tx)
	stale.Send(out, "stale", tx)
	heir, older := other.Subscribe(queue, individual), owner.Connect("client-id:one")

	must(t, syscall.Kill(owner.PID(), syscall.SIGSTOP))
	paused := time.Now()
	defer syscall.Kill(owner.PID(), syscall.SIGCONT) //nolint:errcheck // for a case that fails early
	m := heir.Next()
	t.Logf("deliveries went on after %v", time.Since(paused))
	m.Ack()
	newer := other.Connect("client-id:one")
	if owner.Backend.Name == "kafka" {
		stale.Write("COMMIT", "", tx, "receipt:commit")
		stale.Flush()
	}
	must(t, syscall.Kill(owner.PID(), syscall.SIGCONT))
	stale.ExpectError()

	o := operate(t, owner.Gateway)
	eventually(t, "it is back in the fleet", func() bool { return o.reachable() == 2 })
	older.ExpectError()
	newer.Disconnect()
	heir.Disconnect()
	owner.ExpectQueue(queue)
	owner.ExpectQueue(out)
}

const bridges = 12

// awaitBridges returns the members that run them.
func (o operator) awaitBridges() map[string]bool {
	o.t.Helper()
	members := map[string]bool{}
	eventually(o.t, "each bridge runs once", func() bool {
		clear(members)
		running := map[string]int{}
		for _, b := range list[api.Bridge](o, api.ListBridges, api.Query{}) {
			if b.State == "running" {
				running[b.Name]++
				members[b.Member] = true
			}
		}
		return len(running) == bridges
	})
	return members
}

func jobsSpreadAndMove(t *testing.T, launch launcher) {
	config := "declare: [{topic: /topic/@.t, subscription: s}]\nbridges:\n"
	for i := range bridges {
		config += fmt.Sprintf("  - {name: b%d, from: /queue/@.in, to: /topic/@.t, selector: 'n = %[1]d'}\n", i)
	}
	first := launch(config)
	second, o := first.Twin(), operate(t, first.Gateway)
	eventually(t, "both run bridges", func() bool { return len(o.awaitBridges()) == 2 })

	// Each message passes the scheduler, a bridge and the subscription's pump.
	passes := func(g *rig.Gateway, round string) {
		s := g.Subscribe(g.Topic("t"), "subscription-name:s", "shared:true", "durable:true", individual)
		var want []string
		var got []*rig.Frame
		for i := range bridges {
			want = append(want, fmt.Sprint(round, i))
			s.Send(g.Queue("in"), want[i], fmt.Sprint("n:", i), "delivery-delay:1100")
		}
		for len(got) < bridges {
			if m := s.Next(); strings.HasPrefix(m.Body, round) || g.Backend.Name == "kafka" {
				got = append(got, m)
			}
		}
		for _, m := range got {
			m.Ack()
		}
		rig.ExpectInAnyOrder(t, got, want...)
		s.Disconnect()
	}
	passes(second.Gateway, "before")
	third := first.Twin()
	first.Stop()
	second.Kill()
	passes(third.Gateway, "after")
}

func aWrongSecretKeepsAGatewayApart(t *testing.T, launch launcher) {
	member := launch("")
	eventually(t, "it is ready", func() bool { return operate(t, member.Gateway).readiness() == http.StatusOK })
	member.Configure(listeners + "fleet: {listen: '127.0.0.1:0', secret: the-wrong-one}\n")
	stranger := member.Twin()
	if reachable := operate(t, member.Gateway).reachable(); reachable != 1 {
		t.Errorf("%d members are in reach", reachable)
	}
	eventually(t, "only the member is ready", func() bool {
		return operate(t, stranger.Gateway).readiness() == http.StatusServiceUnavailable && operate(t, member.Gateway).readiness() == http.StatusOK
	})
	stranger.Stop()
	if log := stranger.Log(); strings.Count(log, "differ in fleet.secret") != 1 || strings.Contains(log, "the-wrong-one") {
		t.Errorf("its log:\n%s", log)
	}
}
