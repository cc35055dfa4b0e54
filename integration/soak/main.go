//go:build linux

// Command soak has clients of all kinds come and go on a real gateway, and prints whether
// its memory, goroutines, open files and disk stay flat. From the repository's root:
//
//	go build -o .cache/bin/ ./cmd/jmsgate && go run ./integration/soak
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"jmsgate/integration/internal/peer"
)

// samples is how often the gauges are read in a run.
const samples = 180

func main() {
	log.SetFlags(log.Ltime)
	binary := flag.String("jmsgate", ".cache/bin/jmsgate", "the jmsgate binary")
	backend := flag.String("backend", "{type: embedded}", "the backend, as in a config")
	duration := flag.Duration("duration", 30*time.Minute, "under 15m, unused queues still pile up while the gauges are judged")
	pause := flag.Duration("pause", 250*time.Millisecond, "the time between two clients of one kind")
	flag.Parse()
	if err := run(*binary, *backend, *duration, *pause); err != nil {
		log.Fatal(err)
	}
}

func run(binary, backend string, duration, pause time.Duration) (err error) {
	if duration < time.Second || pause <= 0 {
		return errors.New("-duration must be a second or more, and -pause above zero")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := start(ctx, binary, backend)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.node.Stop()) }()

	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	var visiting sync.WaitGroup
	for kind := range visits {
		visiting.Go(func() { s.keepVisiting(ctx, kind, pause) })
	}
	readings, err := s.watch(ctx, duration/samples)
	cancel()
	visiting.Wait()
	if err != nil {
		return err
	}
	usage, err := peer.UsageOf(s.node.PID())
	table, flat := judge(readings)
	fmt.Printf("%d visits of %d kinds in %v, of which %d failed. The gateway used %v of CPU time.\n\n%s",
		s.begun.Load(), len(visits), duration, s.failed.Load(), usage.CPU.Round(time.Second), table)
	if !flat || s.failed.Load() > 0 {
		return errors.New("a gauge rose, or a visit failed")
	}
	return err
}

// soak is a running gateway, and the count of its visits.
type soak struct {
	node          *peer.Node
	begun, failed atomic.Int64
	// lull keeps visits out while the gauges are read, so that those show what clients left behind.
	lull sync.RWMutex
}

func start(ctx context.Context, binary, backend string) (*soak, error) {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	node, err := peer.Jmsgate(binary, backend).Start(ctx, peer.Options{Schemes: []string{peer.TLS, peer.WebSocket, peer.AMQP, peer.HTTP}})
	return &soak{node: node}, err
}

func (s *soak) keepVisiting(ctx context.Context, kind string, pause time.Duration) {
	for tick := time.Tick(pause); ctx.Err() == nil; <-tick {
		if err := s.visit(context.WithoutCancel(ctx), kind); err != nil {
			s.failed.Add(1)
			log.Printf("%s: %v", kind, err)
		}
	}
}
