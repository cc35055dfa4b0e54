//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"syscall"
	"time"
)

// cellTimeout ends a cell on a server that is slow, but does not stall.
const cellTimeout = 3 * time.Minute

// column is all that was measured on one server.
type column struct {
	server  server
	version string
	details string
	cells   map[string]cell // by workload; none where the server skips it
	memory  float64         // the peak, in bytes
}

// cell is a median, or the reason that there is none.
type cell struct {
	figure float64
	err    error
}

// measure fills the report, and saves it after each cell.
func (r *report) measure(ctx context.Context) (err error) {
	if r.plan.disk {
		if r.disk, err = measureDisk(r.plan); err != nil {
			return fmt.Errorf("measure the disk: %w", err)
		}
	}
	for _, s := range r.plan.servers {
		for _, w := range r.plan.trials {
			if s.name == "jmsgate" && ctx.Err() == nil {
				r.outcomes = append(r.outcomes, runTrial(ctx, r.plan, s, w))
			}
		}
		if err := r.measureServer(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.title, err)
		}
	}
	return r.save()
}

// measureServer goes on past a cell that fails, with a fresh server.
func (r *report) measureServer(ctx context.Context, s server) (err error) {
	c := &column{server: s, cells: map[string]cell{}}
	r.columns = append(r.columns, c)
	var in *instance
	defer func() { err = errors.Join(err, in.stop()) }()
	for _, w := range r.plan.workloads {
		if !s.runs(w) || s.role == limit && !r.needs(s, w) {
			continue
		}
		if in != nil && !in.suits(w) {
			if in, err = nil, in.stop(); err != nil {
				return err
			}
		}
		var measured cell
		if in == nil {
			syscall.Sync() // so that no server pays for the writes of the one before
			in, measured.err = launch(ctx, r.plan, s, w)
		}
		if in != nil {
			measured = c.measure(ctx, in, w)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c.cells[w.name] = measured
		if err := r.save(); err != nil || in == nil {
			return err // one that does not start would not for the next row either
		}
	}
	return nil
}

func (c *column) measure(ctx context.Context, in *instance, w workload) cell {
	for _, earlier := range in.plan.workloads {
		// To a native client, many rows are the same.
		if same := c.cells[earlier.name]; c.server.native != nil && same.figure > 0 && earlier.shape() == w.shape() && earlier.latency == w.latency {
			return same
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cellTimeout)
	defer cancel()
	repeats, duration := in.plan.repeats, in.plan.duration
	if w.once {
		repeats, duration = 1, duration*time.Duration(repeats)
	}
	figures := make([]float64, repeats)
	for i := range figures {
		began := time.Now()
		result, err := in.load(ctx, w, in.warmUp(i), duration)
		if err != nil {
			log.Printf("%s, %s: %v", c.server.name, w.name, err)
			in.spoilt = true
			return cell{err: err}
		}
		if figures[i] = w.figureOf(result); c.version == "" {
			c.version, c.details = result.Server, in.details
		}
		log.Printf("%s, %s: %s, p50 %s, p99 %s; took %.1f s", c.server.name, w.name, formatRate(result.DeliveriesPerSecond),
			formatLatency(result.Latency.P50), formatLatency(result.Latency.P99), time.Since(began).Seconds())
	}
	if in.node != nil && in.node.PID() != 0 && w.feature != backlogs {
		peak, err := in.node.PeakMemory()
		c.memory = max(c.memory, peak)
		return cell{median(figures), err}
	}
	return cell{figure: median(figures)}
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
