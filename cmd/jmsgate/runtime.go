package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"

	"jmsgate/gateway/config"
)

// tuneGarbageCollector makes the collector work harder as the heap nears the
// configured memory. An operator's GOMEMLIMIT wins.
func tuneGarbageCollector(cfg *config.Config) {
	const besideMessages = 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(cfg.Limits.Memory + besideMessages)
	}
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
