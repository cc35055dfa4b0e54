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

const (
	// besideMessages is the least that the process may take beyond the configured memory.
	besideMessages = 64 << 20
	// heapFloor is how large the heap may get before it is collected. Messages that pass
	// straight through leave little alive, and would cause dozens of collections a second.
	heapFloor = 48 << 20
)

// tuneGarbageCollector makes the collector work harder as the heap nears the
// configured memory, and less while it is small. An operator's GOMEMLIMIT and GOGC win.
func tuneGarbageCollector(cfg *config.Config) { retune(cfg.Limits.Memory) }

// retune runs again after each collection.
func retune(memory int64) {
	live, stacks := bytesOf("/gc/heap/live:bytes"), bytesOf("/memory/classes/heap/stacks:bytes")
	if usual := memory + besideMessages; os.Getenv("GOMEMLIMIT") == "" {
		// Connections are outside the configured memory, and take about twice their stacks.
		// The limit gives way to them only as far as the collector needs room to work in.
		debug.SetMemoryLimit(min(max(usual, live+live/2+stacks+besideMessages/2), usual+2*stacks))
	}
	if os.Getenv("GOGC") == "" {
		percent := 100*min(heapFloor, memory/4)/max(1, live) - 100
		// A percentage may outlast a sudden growth of the heap by a collection, so it is kept modest.
		debug.SetGCPercent(int(min(max(100, percent), 300)))
	}
	runtime.AddCleanup(new(*byte), retune, memory)
}

func bytesOf(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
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
