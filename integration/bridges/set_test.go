package bridges

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"jmsgate/adapters/embedded"
	"jmsgate/gateway"
	"jmsgate/gateway/bridge"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

func specsOf(t *testing.T, bridges ...string) []bridge.Spec {
	cfg, err := config.Parse("bridge.yaml", []byte("bridges:\n"+strings.Join(bridges, "")))
	check(t, err)
	return cfg.Bridges
}

// startSet runs bridges on a broker that has no listener.
func startSet(t *testing.T, bridges ...string) *bridge.Set {
	log := slog.New(slog.DiscardHandler)
	store, err := embedded.Open(embedded.Options{Dir: t.TempDir(), Log: log})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	broker, err := semantics.Start(semantics.Options{Backends: map[string]semantics.Backend{"local": store}, DefaultBackend: "local", Log: log})
	check(t, err)
	t.Cleanup(broker.Close)
	set := bridge.Start(broker, "jmsgate-test", specsOf(t, bridges...), log)
	t.Cleanup(set.Close)
	return set
}

func awaitStatus(t *testing.T, set *bridge.Set, index int, state bridge.State, moved, deadLettered int64) bridge.Status {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		status := set.Status()[index]
		if status.State == state && status.Moved == moved && status.DeadLettered == deadLettered {
			return status
		}
		if time.Now().After(deadline) {
			t.Fatalf("want %s with %d moved and %d dead letters, got %+v", state, moved, deadLettered, status)
		}
	}
}

func TestTheStatusFollowsABridge(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		in, out := startRemote(t, scheme, ""), startRemote(t, scheme, "limits: {max_message_size: 1MiB}")
		out.link.URL = strings.Replace(out.link.URL, "://", "://shop:secret@", 1)
		set := startSet(t, named("pull", in.end("/queue/in"), "/queue/a"), named("pass", "/queue/a", "/queue/b"), named("push", "/queue/b", out.end("/queue/out")))
		in.Connect().SendAll("/queue/in", "a", strings.Repeat("x", 2<<20), "b")
		awaitStatus(t, set, 0, bridge.Running, 3, 0)
		awaitStatus(t, set, 1, bridge.Running, 3, 0)
		before := awaitStatus(t, set, 2, bridge.Running, 2, 1)

		out.link.Cut()
		in.Connect().Send("/queue/in", "c")
		cut := awaitStatus(t, set, 2, bridge.Interrupted, 2, 1)
		if cut.Name != "push" || cut.From != "/queue/b" || !strings.HasPrefix(cut.To, "/queue/out at "+scheme+"://127.") || cut.LastError == "" || !cut.Since.After(before.Since) {
			t.Errorf("the status is %+v", cut)
		}
		out.link.Mend()
		awaitStatus(t, set, 2, bridge.Running, 3, 1)
	})
}

func TestAnUpdateTouchesOnlyTheBridgesThatHaveChanged(t *testing.T) {
	t.Parallel()
	far := startRemote(t, "stomp", "")
	through := func(name string, more ...string) string {
		return named(name, far.end("/queue/"+name), far.end("/queue/out"), more...)
	}
	set := startSet(t, through("gone"), through("same", "set: {v: 1}"), through("changed", "set: {v: 1}"))
	c, out := far.Connect(), far.Subscribe("/queue/out")
	for i, name := range []string{"gone", "same", "changed"} {
		c.Send("/queue/"+name, name)
		out.Take(name)
		awaitStatus(t, set, i, bridge.Running, 1, 0)
	}
	set.Update(specsOf(t, through("same", "set: {v: 1}"), through("changed", "set: {v: 2}"), through("new", "set: {v: 3}")))
	c.Send("/queue/gone", "stays")
	for _, want := range [][2]string{{"same", "1"}, {"changed", "2"}, {"new", "3"}} {
		c.Send("/queue/"+want[0], "again")
		out.Take("again").Has("v:" + want[1])
	}
	awaitStatus(t, set, 0, bridge.Running, 2, 0)
	awaitStatus(t, set, 1, bridge.Running, 1, 0)
	far.ExpectQueue("/queue/gone", "stays")
}

// lines is a log that a test can wait on. It drops what is not read in time.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func TestAURLThatLeadsToTheGatewayItselfIsRefused(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		url := scheme + "://" + freeAddress(t)
		self := remote{link: proxy.New(t, url)} // which no config could see through
		g := rig.Prepare(t, rig.Listeners("")+"  - {url: '"+url+"'}\nbridges:\n"+
			named("pull", self.end("/topic/t"), "/queue/a")+named("push", "/queue/b", self.end("/queue/c")), rig.Embedded)
		cfg, err := config.Parse("bridge.yaml", []byte(g.YAML()))
		check(t, err)
		log := make(lines, 100)
		started, err := gateway.Start(cfg, slog.New(slog.NewTextHandler(log, nil)))
		check(t, err)
		defer started.Close()
		for refused := 0; refused < 2; {
			select {
			case line := <-log:
				refused += strings.Count(line, "this gateway itself")
			case <-time.After(time.Minute):
				t.Fatalf("%d of the two bridges were refused", refused)
			}
		}
	})
}
