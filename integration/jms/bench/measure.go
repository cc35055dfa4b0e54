//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"jmsgate/integration/internal/peer"
)

// sample is one run, as Load.java prints it.
type sample struct {
	messages                      float64
	elapsed, serverCPU, clientCPU time.Duration
}

func (s sample) rate() float64 { return s.messages / s.elapsed.Seconds() }

func (s sample) microsEach(cpu time.Duration) float64 { return cpu.Seconds() * 1e6 / s.messages }

// column has a server's runs of each workload, slowest first.
type column struct {
	server, details string
	samples         map[workload][]sample
}

func (c column) median(w workload) sample { return c.samples[w][len(c.samples[w])/2] }

func measureServer(ctx context.Context, server peer.Broker, classPath string) (_ column, err error) {
	node, err := server.Start(ctx, peer.Options{Schemes: []string{peer.AMQP}})
	if err != nil {
		return column{}, err
	}
	defer func() { err = errors.Join(err, node.Stop()) }()
	log.Printf("measuring %s", server.Name)
	samples, err := load(ctx, node, classPath)
	if err != nil {
		return column{}, err
	}
	c := column{server: server.Name, details: node.Details, samples: map[workload][]sample{}}
	for i, s := range samples[len(workloads):] {
		w := workloads[i%len(workloads)]
		c.samples[w] = append(c.samples[w], s)
		slices.SortFunc(c.samples[w], func(a, b sample) int { return cmp.Compare(a.rate(), b.rate()) })
	}
	return c, nil
}

// load runs the workloads in turn: once to warm up, and then once for each run.
// It starts a new JVM, so that each server meets the same client.
func load(ctx context.Context, node *peer.Node, classPath string) ([]sample, error) {
	// A receive that times out would otherwise ask the server, and wait for its answer.
	url := node.URL(peer.AMQP) + "?" + strings.TrimSuffix("jms.receiveLocalOnly=true&"+*options, "&")
	args := []string{"-Xms1G", "-Xmx1G", "-XX:+UseParallelGC", "-cp", classPath, "Load", url, fmt.Sprint(node.PID())}
	limit := 3 * time.Minute
	for _, length := range append([]time.Duration{*warmUp}, slices.Repeat([]time.Duration{*duration}, *runs)...) {
		for _, w := range workloads {
			args, limit = append(args, fmt.Sprint(w.name, ":", length.Milliseconds())), limit+length
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	java := exec.CommandContext(ctx, "java", args...)
	java.Stderr = os.Stderr
	output, err := java.Output()
	if err != nil {
		return nil, err
	}
	return parseSamples(string(output))
}

func parseSamples(output string) (samples []sample, err error) {
	for line := range strings.Lines(output) {
		var s sample
		if _, err := fmt.Sscan(line, &s.messages, &s.elapsed, &s.serverCPU, &s.clientCPU); err != nil {
			return nil, fmt.Errorf("the client printed %q: %w", line, err)
		}
		samples = append(samples, s)
	}
	return samples, nil
}
