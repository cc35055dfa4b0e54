//go:build linux

package main

import (
	"fmt"
	"math"
)

func formatRate(perSecond float64) string {
	switch {
	case perSecond >= 999_500:
		return fmt.Sprintf("%.3gM/s", perSecond/1e6)
	case perSecond >= 999.5:
		return fmt.Sprintf("%.3gk/s", perSecond/1e3)
	}
	return fmt.Sprintf("%.0f/s", perSecond)
}

func formatLatency(milliseconds float64) string { return fmt.Sprintf("%.2f ms", milliseconds) }

func formatMegabytes(bytes float64) string { return fmt.Sprintf("%.0f MB", bytes/1e6) }

// formatAdvantage rounds down, so that a near miss never reads as the target.
func formatAdvantage(times float64) string { return fmt.Sprintf("%.2fx", math.Floor(times*100)/100) }

func formatCell(c cell, format func(float64) string) string {
	switch {
	case c.err != nil:
		return "failed"
	case c.figure == 0:
		return "n/a"
	}
	return format(c.figure)
}
