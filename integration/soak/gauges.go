//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"

	"jmsgate/integration/internal/peer"
)

// growth is the share by which a gauge may rise and still be flat, if that is more than its noise.
const growth = 0.05

var gauges = [...]struct {
	title string
	noise float64
}{{"Resident memory, MB", 4}, {"Live heap, MB", 1}, {"Goroutines", 3}, {"Open files", 3}, {"Disk, MB", 8}}

// reading has a figure for each gauge.
type reading [len(gauges)]float64

func (s *soak) watch(ctx context.Context, interval time.Duration) (readings []reading, err error) {
	for tick := time.Tick(interval); ctx.Err() == nil; <-tick {
		r, err := s.read(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
		if readings = append(readings, r); len(readings)%6 == 0 {
			log.Printf("%d visits; memory, heap, goroutines, files and disk: %.1f", s.begun.Load(), r)
		}
	}
	return readings, nil
}

func (s *soak) read(ctx context.Context) (reading, error) {
	s.lull.Lock()
	defer s.lull.Unlock()
	metrics, metricsErr := s.call(ctx, http.MethodGet, "/metrics", "")
	// The collector's goal is the live heap and a percentage. The heap in use is mostly garbage.
	goal, goalErr := metric(metrics, "go_memstats_next_gc_bytes")
	percent, percentErr := metric(metrics, "go_gc_gogc_percent")
	heap := goal / (1 + percent/100)
	goroutines, goroutinesErr := metric(metrics, "go_goroutines")
	usage, usageErr := peer.UsageOf(s.node.PID())
	disk, diskErr := peer.DiskUse(s.node.Path())
	return reading{usage.Memory / 1e6, heap / 1e6, goroutines, float64(usage.OpenFiles), disk / 1e6},
		errors.Join(metricsErr, goalErr, percentErr, goroutinesErr, usageErr, diskErr)
}

func metric(metrics, name string) (value float64, err error) {
	_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
	if _, err := fmt.Sscan(rest, &value); err != nil {
		return 0, fmt.Errorf("metric %s: %w", name, err)
	}
	return value, nil
}

// judge sets the last third of the run against the second. In the first, caches fill.
func judge(readings []reading) (table string, flat bool) {
	table, flat = "| Lower quartile of | First third | Second | Last | Highest | Flat |\n|---|---|---|---|---|---|\n", true
	third := len(readings) / 3
	if third == 0 {
		return "", false
	}
	for i, gauge := range gauges {
		var series []float64
		for _, r := range readings {
			series = append(series, r[i])
		}
		first, second, last := trough(series[:third]), trough(series[third:2*third]), trough(series[2*third:])
		verdict := "yes"
		if last-second > max(growth*second, gauge.noise) {
			verdict, flat = "**no**", false
		}
		table += fmt.Sprintf("| %s | %.0f | %.0f | %.0f | %.0f | %s |\n", gauge.title, first, second, last, slices.Max(series), verdict)
	}
	return table, flat
}

// trough is the lower quartile. A leak lifts it, and garbage or a burst of clients does not.
func trough(series []float64) float64 { return slices.Sorted(slices.Values(series))[len(series)/4] }
