//go:build integration

package nemesis

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// patience turns a hang into a failure. No passing test waits for it.
const patience = time.Minute

// world is the gateways, their backend, and the network between them.
type world struct {
	t *testing.T
	// dir has the logs, and is kept if the test fails.
	dir      string
	gateways []*gateway
	network  network
	cluster  cluster
}

func newWorld(t *testing.T, gateways int, startCluster func(*world) cluster) *world {
	w := &world{t: t, dir: evidenceFolder(t)}
	binary := *binaryFlag
	if binary == "" {
		binary = rig.Build(t)
	}
	for i := range gateways {
		w.gateways = append(w.gateways, &gateway{t: t, binary: binary, logFile: filepath.Join(w.dir, fmt.Sprintf("gateway-%d.log", i))})
	}
	w.cluster = startCluster(w)
	w.awaitWholeCluster()
	for i, g := range w.gateways {
		g.config = fmt.Sprintf("%sbackends: {shared: %s}\n", workloadConfig, w.cluster.entry(i))
		if gateways > 1 {
			d := newDoor(t, w.gateways, func() string { return cmp.Or(g.process.Load(), &process{}).fleet })
			w.network.gateways, g.advertise = append(w.network.gateways, d), d.address
		}
		t.Cleanup(g.kill)
		g.start()
		g.inService.Store(true)
	}
	return w
}

func evidenceFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("", "nemesis-") //nolint:usetesting // it outlives a test that fails
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the history and the logs are in", dir)
			return
		}
		must(t, os.RemoveAll(dir))
	})
	return dir
}

func (w *world) awaitWholeCluster() {
	must(w.t, eventually(2*patience, func() error { return w.cluster.whole(w.t.Context()) }))
}

// eventually asks until the answer is nil, and returns the last one.
func eventually(within time.Duration, ask func() error) error {
	for deadline := time.Now().Add(within); ; time.Sleep(100 * time.Millisecond) {
		if err := ask(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
