package operations

import (
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/adapters/embedded"
	"jmsgate/semantics"
)

// distant is a shared backend whose every Stat takes a while.
type distant struct {
	semantics.Backend
	wait, stats atomic.Int64
}

type distantStore struct {
	semantics.Store
	backend *distant
}

func (d *distant) Traits() semantics.Traits { return semantics.Traits{Atomic: true, Shared: true} }

func (d *distant) Declare(name semantics.Destination) (semantics.Store, error) {
	store, err := d.Backend.Declare(name)
	return distantStore{store, d}, err
}

func (s distantStore) Stat() (semantics.Stat, error) {
	s.backend.stats.Add(1)
	time.Sleep(time.Duration(s.backend.wait.Load()))
	return s.Store.Stat()
}

// fill writes to a queue as a native client would, behind the broker's back.
func (d *distant) fill(t *testing.T, name semantics.Destination) {
	store, err := d.Backend.Declare(name)
	must(t, err)
	draft, done := semantics.Draft{DestinationKind: name.Kind, DestinationName: []byte(name.Name)}, make(chan error, 1)
	d.Apply(&semantics.Batch{Sends: []semantics.Send{{Message: draft.Message(), To: []semantics.Store{store}}}}, func(err error) { done <- err })
	must(t, <-done)
}

// logbook may be read while it is written.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logbook) count(words string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), words)
}

// onDistant starts a broker, in a bubble, on a backend that has a message in each of some queues.
func onDistant(t *testing.T, queues int, rules semantics.Rules, test func(*testing.T, *semantics.Broker, *distant, *logbook)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		log := new(logbook)
		opened, err := embedded.Open(embedded.Options{Dir: "d", FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler)})
		must(t, err)
		defer opened.Close()
		backend := &distant{Backend: opened}
		backend.wait.Store(int64(20 * time.Millisecond))
		for _, n := range numbers(queues) {
			backend.fill(t, queueRef(n).Destination)
		}
		broker, err := semantics.Start(semantics.Options{
			Backends: map[string]semantics.Backend{"b": backend}, DefaultBackend: "b", Rules: rules, Log: slog.New(slog.NewTextHandler(log, nil)),
		})
		must(t, err)
		defer broker.Close()
		test(t, broker, backend, log)
	})
}

func TestAListOfManyQueuesHasABoundedCost(t *testing.T) {
	const queues, polls = 1500, 40
	onDistant(t, queues, nil, func(t *testing.T, broker *semantics.Broker, backend *distant, _ *logbook) {
		var depth int64
		for range polls {
			start := time.Now()
			rows := broker.Destinations(t.Context(), everything)
			if took := time.Since(start); len(rows) != queues || took >= time.Second {
				t.Fatalf("%d rows after %v on the bubble's clock", len(rows), took)
			}
			depth = 0
			for _, row := range rows {
				depth += row.Depth
			}
			time.Sleep(2*time.Second - time.Since(start))
		}
		expect(t, "the depth in the end", depth, queues)
		if stats := backend.stats.Load(); stats > 60*polls {
			t.Errorf("%d polls made %d calls of Stat", polls, stats)
		}
	})
}

func TestASilentBackendHoldsUpNoView(t *testing.T) {
	onDistant(t, 20, nil, func(t *testing.T, broker *semantics.Broker, backend *distant, _ *logbook) {
		expect(t, "estimated at first", broker.Destinations(t.Context(), everything)[0].Estimated, false)
		backend.wait.Store(int64(time.Minute))
		defer advance(time.Minute)
		advance(time.Second)
		start := time.Now()
		row := broker.Destinations(t.Context(), everything)[0]
		if took := time.Since(start); row.Depth != 1 || !row.Estimated || took >= time.Second {
			t.Errorf("after %v on the bubble's clock: %+v", took, row)
		}
		if broker.Backends(t.Context())[0].Failure == nil {
			t.Error("the backend counts as reachable")
		}
	})
}

func TestAnAlertIsLoggedWithNoOneWatching(t *testing.T) {
	name, policy := queueRef("0"), semantics.DefaultPolicy()
	policy.AlertBacklog = 2
	onDistant(t, 1, semantics.Rules{{Match: name.Destination, Policy: policy}}, func(t *testing.T, broker *semantics.Broker, backend *distant, log *logbook) {
		expectLogged := func(raised, cleared int) {
			t.Helper()
			advance(10 * time.Second)
			expect(t, "raised and cleared", [2]int{log.count("has reached alert_backlog"), log.count("below alert_backlog")}, [2]int{raised, cleared})
		}
		expectLogged(0, 0)
		backend.fill(t, name.Destination)
		expectLogged(1, 0)
		_, err := broker.Purge(t.Context(), name, semantics.Action{})
		must(t, err)
		expectLogged(1, 1)
	})
}
