package faults

import (
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/integration/internal/rig"
)

// Killing a process does not test its syncs, since the page cache outlives it.
func TestPowerCutsUnderLoad(t *testing.T) {
	t.Parallel()
	g := rig.StartInMemory(t, trialConfig)
	trial{
		rounds: 20, longestRound: 3000, promises: atomicPromises,
		crash: func(freeze func()) {
			freeze()
			g.CutPower(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * rand.IntN(2), RNG: rand.New(rand.NewPCG(rand.Uint64(), 0))})
		},
		recover: g.Start,
	}.run(t, g.Gateway)
}
