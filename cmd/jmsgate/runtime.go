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
	if os.Getenv("GOMEMLIMIT") == "" {
		afterEachCollection(func() { setMemoryLimit(cfg.Limits.Memory) })
	}
	if os.Getenv("GOGC") == "" {
		afterEachCollection(func() { keepHeapFloor(min(heapFloor, cfg.Limits.Memory/4)) })
	}
}

// afterEachCollection also tunes at once.
func afterEachCollection(tune func()) {
	tune()
	runtime.AddCleanup(new(*byte), afterEachCollection, tune)
}

// setMemoryLimit leaves room for connections, which take about twice their stacks.
// Without it, thousands of them would keep the collector running all the time.
func setMemoryLimit(forMessages int64) {
	const besideMessages = 64 << 20
	debug.SetMemoryLimit(forMessages + max(besideMessages, 2*metric("/memory/classes/heap/stacks:bytes")))
}

// heapFloor is how large the heap may get before it is collected. Messages that pass
// straight through leave little alive, and would cause dozens of collections a second.
const heapFloor = 48 << 20

func keepHeapFloor(floor int64) {
	percent := 100*floor/max(1, metric("/gc/heap/live:bytes")) - 100
	// A percentage may outlast a sudden growth of the heap by a collection, so it is kept modest.
	debug.SetGCPercent(int(min(max(100, percent), 300)))
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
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
