//go:build linux

// Command benchmark runs the same workloads against jmsgate and its peers, one
// server at a time on loopback, and prints the comparison as Markdown.
// integration/bench.sh builds it and runs it from the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	log.SetFlags(log.Ltime)
	p, err := parsePlan(os.Args[1:])
	if err == nil {
		err = run(p)
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(p plan) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := os.MkdirAll(p.logs, 0o755); err != nil {
		return err
	}
	// All installing comes first, so that none of it disturbs a measurement.
	for _, s := range p.servers {
		if s.install == nil || !slices.ContainsFunc(p.workloads, s.runs) {
			continue
		}
		if err := s.install(ctx); err != nil {
			return fmt.Errorf("install %s: %w", s.title, err)
		}
	}
	r, err := measureAll(ctx, p)
	if err != nil {
		return err
	}
	fmt.Print(r.markdown())
	if failures := r.failures(); len(failures) > 0 {
		return fmt.Errorf("%d measurements failed; the servers' logs are in %s", len(failures), p.logs)
	}
	return nil
}
