//go:build linux

// Command benchmark runs the same workloads against jmsgate and its peers, one
// server at a time on loopback, and prints the comparison as Markdown. It keeps that
// and a plot up to date as it goes, in .cache/bench/matrix.md and matrix.svg.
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
	r := &report{plan: p}
	if err := r.measure(ctx); err != nil {
		return err
	}
	fmt.Print(r.markdown())
	if r.jmsgateFailed() {
		return fmt.Errorf("jmsgate failed in a cell; the servers' logs are in %s", p.logs)
	}
	return nil
}
