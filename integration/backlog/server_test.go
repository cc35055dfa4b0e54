//go:build integration && linux

package backlog

import (
	"fmt"
	"testing"
	"time"

	"jmsgate/integration/internal/peer"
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
func (s server) peakMemory() float64 { return usageOf(s.b, s.Process).PeakMemory }

func (s server) diskUse() float64 {
	bytes, err := peer.DiskUse(s.dir)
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
