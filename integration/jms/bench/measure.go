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
	c := column{server: server.Name, details: node.Details, samples: map[workload][]sample{}}
	for _, w := range workloads {
		log.Printf("%s: %s", server.Name, w.title)
		if c.samples[w], err = measure(ctx, node, w, classPath); err != nil {
			return column{}, fmt.Errorf("%s: %w", w.title, err)
		}
	}
	return c, nil
}

// measure starts a new JVM, so that each server meets the same client.
func measure(ctx context.Context, node *peer.Node, w workload, classPath string) (samples []sample, err error) {
	ctx, cancel := context.WithTimeout(ctx, *warmUp+time.Duration(*runs)**duration+2*time.Minute)
	defer cancel()
	// A receive that times out would otherwise ask the server, and wait for its answer.
	url := node.URL(peer.AMQP) + "?" + strings.TrimSuffix("jms.receiveLocalOnly=true&"+*options, "&")
	args := []string{"-Xms1G", "-Xmx1G", "-XX:+UseParallelGC", "-cp", classPath, "Load", url, fmt.Sprint(node.PID()), w.name, fmt.Sprint(warmUp.Milliseconds())}
	java := exec.CommandContext(ctx, "java", append(args, slices.Repeat([]string{fmt.Sprint(duration.Milliseconds())}, *runs)...)...)
	java.Stderr = os.Stderr
	output, err := java.Output()
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(output)) {
		var s sample
		if _, err := fmt.Sscan(line, &s.messages, &s.elapsed, &s.serverCPU, &s.clientCPU); err != nil {
			return nil, fmt.Errorf("the client printed %q: %w", line, err)
		}
		samples = append(samples, s)
	}
	return slices.SortedFunc(slices.Values(samples[1:]), func(a, b sample) int { return cmp.Compare(a.rate(), b.rate()) }), nil
}
