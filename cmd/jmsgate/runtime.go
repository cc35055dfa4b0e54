package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"

	"jmsgate/gateway/config"
)

// tuneGarbageCollector makes the collector work harder as the heap nears the
// configured memory, and less while it is small. An operator's GOMEMLIMIT and GOGC win.
func tuneGarbageCollector(cfg *config.Config) {
	const besideMessages = 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(cfg.Limits.Memory + besideMessages)
	}
	if os.Getenv("GOGC") == "" {
		keepHeapFloor(min(heapFloor, cfg.Limits.Memory/4))
	}
}

// heapFloor is how large the heap may get before it is collected. Messages that pass
// straight through leave little alive, and would cause dozens of collections a second.
const heapFloor = 48 << 20

// keepHeapFloor sets the collector's percentage anew after each collection.
func keepHeapFloor(floor int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100*floor/max(1, int64(live[0].Value.Uint64())) - 100
	// A percentage may outlast a sudden growth of the heap by a collection, so it is kept modest.
	debug.SetGCPercent(int(min(max(100, percent), 300)))
	runtime.AddCleanup(new(*byte), keepHeapFloor, floor)
}

// withCPUProfile runs work, and profiles it if path is not empty.
func withCPUProfile(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("--profile: %w", err)
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
