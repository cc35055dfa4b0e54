package brokers

import (
	"strings"
	"testing"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/rig"
)

func onEachBroker(t *testing.T, test func(*testing.T, rig.Backend)) {
	t.Parallel()
	for _, backend := range rig.Brokers() {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

func configOf(t *testing.T, g *rig.Gateway) *config.Config {
	cfg, err := config.Parse("bridge.yaml", []byte(g.YAML()))
	must(t, err)
	return cfg
}

// expectStranding checks that both check and a start refuse a config, and name the cause.
func expectStranding(t *testing.T, g *rig.Gateway, config string, words ...string) {
	t.Helper()
	g.Configure(config)
	for _, err := range []error{gateway.Check(configOf(t, g)), g.TryStart()} {
		for _, word := range append(words, g.Queue("q"), "still wait") {
			if err == nil || !strings.Contains(err.Error(), word) {
				t.Fatalf("got %v, want an error with %q", err, word)
			}
		}
	}
}

const otherNativeQueue = `destinations: [{match: /queue/@.q, native_name: "@.other"}]`

func TestANativeNameChangesOnlyWhenNoMessageWaits(t *testing.T) {
	onEachBroker(t, func(t *testing.T, backend rig.Backend) {
		g := rig.Start(t, "", backend)
		former := ""
		for _, next := range []string{nativeQueue, otherNativeQueue, ""} {
			g.Connect().Send(g.Queue("q"), "waiting")
			g.Stop()
			expectStranding(t, g, next, "native_name")
			g.Configure(former)
			g.Start()
			g.ExpectQueue(g.Queue("q"), "waiting")
			g.Stop()
			g.Configure(next)
			must(t, gateway.Check(configOf(t, g)))
			g.Start()
			former = next
		}
		g.ExpectQueue(g.Queue("q"))
	})
}

func TestAnotherQueueMayTakeOverANativeName(t *testing.T) {
	onEachBroker(t, func(t *testing.T, backend rig.Backend) {
		g := rig.Start(t, nativeQueue, backend)
		g.Connect().Send(g.Queue("q"), "waiting")
		g.Configure(`destinations: [{match: /queue/@.heir, native_name: "@.native"}]`)
		g.Restart()
		g.Configure("") // the old name of q is forgotten by now
		g.Restart()
		g.Configure(`destinations: [{match: /queue/@.heir, native_name: "@.native"}]`)
		g.Restart()
		g.ExpectQueue(g.Queue("heir"), "waiting")
	})
}

func TestAQueueThatLeavesItsNativeNameAndItsBackendIsRefused(t *testing.T) {
	onEachBroker(t, func(t *testing.T, backend rig.Backend) {
		g := rig.Start(t, nativeQueue, backend, rig.Embedded)
		g.Connect().Send(g.Queue("q"), "waiting")
		g.Stop()
		expectStranding(t, g, "destinations: [{match: /queue/@.q, backend: embedded}]", "on backend embedded")
	})
}

func TestANativeNameThatDoesNotExistGetsAWarning(t *testing.T) {
	onEachBroker(t, func(t *testing.T, backend rig.Backend) {
		g := rig.Prepare(t, nativeQueue, backend)
		for range 2 { // the first makes nothing
			must(t, gateway.Check(configOf(t, g)))
			if warnings, err := gateway.Warnings(configOf(t, g)); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], g.Name("native")) {
				t.Fatalf("the warnings are %q, with %v", warnings, err)
			}
		}
		must(t, gateway.Provision(configOf(t, g)))
		if warnings, err := gateway.Warnings(configOf(t, g)); err != nil || len(warnings) > 0 {
			t.Errorf("after provision the warnings are %q, with %v", warnings, err)
		}
	})
}
