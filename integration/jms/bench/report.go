//go:build linux

package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"jmsgate/integration/jms/internal/qpid"
)

// The targets: this many times the best peer's rate, or at most this share of its CPU time.
const (
	rateTarget = 2
	cpuTarget  = 1.0 / 3
)

func report(columns []column) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Qpid JMS %s, 4 producers and 4 consumers, persistent messages of 256 bytes. "+
		"The median of %d runs of %v after a warm-up of %v for each workload, on %d cores that client and server share.",
		qpid.Jakarta.Version, *runs, *duration, *warmUp, runtime.NumCPU())
	if *options != "" {
		fmt.Fprintf(&text, " Options: `%s`.", *options)
	}
	text.WriteString("\n\n| Workload | Server | Messages a second (range) | Server CPU a message | Client CPU a message | Cores in use, server + client |\n|---|---|---|---|---|---|\n")
	for _, w := range workloads {
		for _, c := range columns {
			s, all := c.median(w), c.samples[w]
			fmt.Fprintf(&text, "| %s | %s (%s) | %.1fk (%.1f to %.1f) | %.1f µs | %.1f µs | %.2f + %.2f |\n",
				w.title, c.server, c.details, s.rate()/1000, all[0].rate()/1000, all[len(all)-1].rate()/1000,
				s.microsEach(s.serverCPU), s.microsEach(s.clientCPU),
				s.serverCPU.Seconds()/s.elapsed.Seconds(), s.clientCPU.Seconds()/s.elapsed.Seconds())
		}
	}
	if i := slices.IndexFunc(columns, func(c column) bool { return c.server == jmsgate.Name }); i >= 0 && len(columns) > 1 {
		text.WriteString(comparison(columns[i], slices.Concat(columns[:i], columns[i+1:])))
	}
	return text.String()
}

func comparison(subject column, peers []column) string {
	text := "\n| Workload | Rate against the best peer's | At least 2x | Server CPU against the lowest peer's | A third or less |\n|---|---|---|---|---|\n"
	for _, w := range workloads {
		bestRate, leastCPU := 0.0, math.Inf(1)
		for _, p := range peers {
			s := p.median(w)
			bestRate, leastCPU = max(bestRate, s.rate()), min(leastCPU, s.microsEach(s.serverCPU))
		}
		s := subject.median(w)
		rate, cpu := s.rate()/bestRate, s.microsEach(s.serverCPU)/leastCPU
		text += fmt.Sprintf("| %s | %.2fx | %s | %.2fx | %s |\n", w.title, rate, verdict(rate >= rateTarget), cpu, verdict(cpu <= cpuTarget))
	}
	return text
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}
