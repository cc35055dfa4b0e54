//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"jmsgate/gateway/bench"
)

// settling is the unmeasured start of each run, on its own connections.
const settling = 250 * time.Millisecond

// column is all that was measured on one server.
type column struct {
	server  server
	version string
	details string
	cells   map[string]cell // by workload; none where the server skips it
	memory  cell
}

// cell is a median, or the reason that there is none.
type cell struct {
	figure float64
	p99    float64 // milliseconds from send to delivery under that load
	err    error
}

func measureAll(ctx context.Context, p plan) (report, error) {
	r := report{plan: p}
	if p.disk {
		var err error
		if r.disk, err = measureDisk(p); err != nil {
			return r, fmt.Errorf("measure the disk: %w", err)
		}
	}
	for _, s := range p.servers {
		for _, w := range p.trials {
			if s.role == subject && ctx.Err() == nil {
				r.outcomes = append(r.outcomes, runTrial(ctx, p, s, w))
			}
		}
		if !slices.ContainsFunc(p.workloads, s.runs) {
			continue
		}
		c, err := measureServer(ctx, p, s)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return r, fmt.Errorf("%s: %w", s.title, err)
		}
		r.columns = append(r.columns, c)
	}
	return r, nil
}

// measureServer goes on past a workload that fails, and records why it did.
func measureServer(ctx context.Context, p plan, s server) (column, error) {
	syscall.Sync() // so that no server pays for the writes of the one before
	in, err := launch(ctx, p, s)
	if err != nil {
		return column{}, err
	}
	c := column{server: s, details: in.details, cells: map[string]cell{}}
	for _, w := range p.workloads {
		if s.runs(w) && ctx.Err() == nil {
			c.cells[w.name] = c.measure(ctx, in, w)
		}
	}
	if in.node != nil && in.node.PID() != 0 {
		c.memory.figure, c.memory.err = in.node.PeakMemory()
	}
	return c, in.stop()
}

func (c *column) measure(ctx context.Context, in *instance, w workload) cell {
	repeats, duration := in.plan.repeats, in.plan.duration
	if c.server.role == reference {
		repeats = 1
	} else if w.once {
		repeats, duration = 1, duration*time.Duration(repeats)
	}
	figures, p99s := make([]float64, repeats), make([]float64, repeats)
	for i := range figures {
		warmUp := settling
		if i == 0 {
			warmUp += c.warmUp(in.plan)
		}
		result, err := runBench(ctx, in, w, warmUp, duration)
		if err != nil {
			log.Printf("%s, %s: %v", c.server.name, w.name, err)
			return cell{err: err}
		}
		c.version, figures[i], p99s[i] = result.Server, w.figureOf(result), result.Latency.P99
		log.Printf("%s, %s: %s, p50 %s, p99 %s", c.server.name, w.name, formatRate(result.DeliveriesPerSecond),
			formatLatency(result.Latency.P50), formatLatency(result.Latency.P99))
	}
	return cell{figure: median(figures), p99: median(p99s)}
}

// warmUp is longest for a JVM's first row, when all its code is still cold.
func (c *column) warmUp(p plan) time.Duration {
	switch {
	case !c.server.jvm:
		return p.warmUp / 4
	case len(c.cells) == 0:
		return p.warmUp * 4
	}
	return p.warmUp
}

func runBench(ctx context.Context, in *instance, w workload, warmUp, duration time.Duration) (result bench.Result, err error) {
	s := in.server
	if s.native != nil {
		return runNative(ctx, s.native(in), w.bodySize, warmUp, duration)
	}
	args := []string{"bench", "--json", "--duration", duration.String(), "--warm-up", warmUp.String()}
	args = append(args, w.args(in.node)...)
	if s.args != nil {
		args = append(args, s.args(w)...)
	}
	output, err := exec.CommandContext(ctx, in.plan.jmsgate, args...).Output()
	if exit, is := errors.AsType[*exec.ExitError](err); is && len(exit.Stderr) > 0 {
		return result, errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(output, &result)
	return result, err
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
