//go:build integration && linux

package backlog

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// server is the binary on the embedded backend, with the means to measure it.
type server struct {
	*rig.Process
	b   *testing.B
	dir string
}

func startServer(b *testing.B) server {
	dir, backend := b.TempDir(), rig.Embedded
	backend.Provide = func(testing.TB, string) string { return fmt.Sprintf("{type: embedded, dir: %q}", dir) }
	return server{rig.StartProcess(b, "", backend), b, dir}
}

// timeToFirstDelivery starts the server, and leaves the message in its queue.
func (s server) timeToFirstDelivery(queue string) time.Duration {
	began := time.Now()
	s.Start()
	sub := s.Subscribe(queue, "ack:client", "prefetch-count:1")
	sub.Next()
	took := time.Since(began)
	sub.Disconnect()
	return took
}

// peakMemory is the most bytes that were resident since the latest start.
func (s server) peakMemory() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	var kibibytes float64
	if err == nil {
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, err = fmt.Sscan(rest, &kibibytes)
	}
	if err != nil {
		s.b.Fatal(err)
	}
	return kibibytes * 1024
}

// diskUse counts allocated blocks, as du does.
func (s server) diskUse() (bytes float64) {
	err := filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// The server may have removed the file since it was listed.
		if info, err := entry.Info(); err == nil {
			bytes += 512 * float64(info.Sys().(*syscall.Stat_t).Blocks)
		}
		return nil
	})
	if err != nil {
		s.b.Fatal(err)
	}
	return bytes
}

// settledDiskUse waits until the figure has stopped changing, or for the limit.
func (s server) settledDiskUse(limit time.Duration) float64 {
	const quiet = 30 * time.Second
	use, changed, began := s.diskUse(), time.Now(), time.Now()
	for poll := time.Tick(time.Second); time.Since(began) < limit && time.Since(changed) < quiet; {
		<-poll
		if now := s.diskUse(); now != use {
			use, changed = now, time.Now()
		}
	}
	return use
}
