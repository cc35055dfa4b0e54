//go:build integration && linux

// Package crossing runs bridges between real brokers: through faults, against the
// clock, and as examples/mixed and docs/moving-live.md describe them.
package crossing

import (
	"flag"
	"testing"
	"time"

	"go.uber.org/goleak"

	"jmsgate/integration/internal/peer"
	"jmsgate/integration/internal/rig"
)

var size = flag.Int("messages", 0, "how many cross each bridge; the default is small")

// patience turns a standstill into a failure.
const patience = time.Minute

// toxiproxy leaves goroutines behind when it is stopped with data on the way.
func TestMain(m *testing.M) {
	const toxiproxy = "github.com/Shopify/toxiproxy/v2"
	rig.Main(m, goleak.IgnoreAnyFunction(toxiproxy+".(*ToxicLink).read"), goleak.IgnoreAnyFunction(toxiproxy+".(*ToxicLink).write"),
		goleak.IgnoreAnyFunction(toxiproxy+"/toxics.(*ToxicStub).Run"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startClassic(t testing.TB, o peer.Options) *peer.Node {
	t.Helper()
	node, err := peer.Classic.Start(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	return node
}
