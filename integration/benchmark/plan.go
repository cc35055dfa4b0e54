//go:build linux

package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// plan is what the flags ask for.
type plan struct {
	servers   []server
	workloads []workload
	trials    []workload
	duration  time.Duration
	warmUp    time.Duration
	repeats   int
	backlog   int
	disk      bool
	ceilings  bool
	jmsgate   string // the binary, as server and as client
	profile   bool
	// logs also has the scratch files: a temporary folder may be in memory, where a sync costs nothing.
	logs string
}

func parsePlan(args []string) (plan, error) {
	var p plan
	flags := flag.NewFlagSet("bench.sh", flag.ContinueOnError)
	serverNames := flags.String("servers", namesOf(servers), "the servers to measure; the last three show ceilings")
	workloadNames := flags.String("workloads", namesOf(workloads), "the rows to measure")
	seconds := flags.Float64("seconds", 1.5, "the length of one measurement")
	flags.IntVar(&p.repeats, "repeats", 1, "measurements to take the median of")
	flags.DurationVar(&p.warmUp, "warm-up", time.Second, "unmeasured load before each row on a JVM, and 20 times as much before its first")
	flags.IntVar(&p.backlog, "backlog", 10_000_000, "the most messages in a backlog; slow servers get fewer")
	flags.BoolVar(&p.ceilings, "ceilings", false, "measure the ceilings of all rows, not only of those under their target")
	flags.BoolVar(&p.disk, "disk", true, "measure the disk's ceilings")
	flags.StringVar(&p.jmsgate, "jmsgate", ".cache/bin/jmsgate", "the jmsgate binary")
	flags.BoolVar(&p.profile, "profile", false, "start jmsgate anew for each row, and write its CPU profile to .cache/bench/SERVER.ROW.prof")
	if err := flags.Parse(args); err != nil {
		return p, err
	}
	p.duration = time.Duration(*seconds * float64(time.Second))
	if flags.NArg() > 0 || p.duration <= 0 || p.repeats < 1 || p.backlog < 1 || p.warmUp < 0 {
		return p, errors.New("-seconds, -repeats and -backlog must be above zero, -warm-up not below, and only flags may be given")
	}
	var serversErr, workloadsErr error
	p.servers, serversErr = choose(servers, *serverNames)
	p.workloads, workloadsErr = choose(workloads, *workloadNames)
	isTrial := func(w workload) bool { return w.trial != nil }
	p.trials = slices.DeleteFunc(slices.Clone(p.workloads), func(w workload) bool { return !isTrial(w) })
	p.workloads = slices.DeleteFunc(p.workloads, isTrial)
	var binaryErr, logsErr error
	p.jmsgate, binaryErr = filepath.Abs(p.jmsgate)
	p.logs, logsErr = filepath.Abs(filepath.Join(".cache", "bench"))
	return p, errors.Join(serversErr, workloadsErr, binaryErr, logsErr)
}

func (p plan) backlogOf(s server) int { return min(p.backlog, s.backlog) }

func namesOf[T fmt.Stringer](all []T) string {
	var names []string
	for _, item := range all {
		names = append(names, item.String())
	}
	return strings.Join(names, ",")
}

// choose keeps the order of all, so that the table's layout is fixed.
func choose[T fmt.Stringer](all []T, list string) ([]T, error) {
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.ContainsFunc(all, func(item T) bool { return item.String() == name }) {
			return nil, fmt.Errorf("%q is not one of %s", name, namesOf(all))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(names, item.String()) }), nil
}
