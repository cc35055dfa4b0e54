//go:build linux

package main

import (
	"fmt"
	"math"
)

func formatCount(count float64) string {
	switch {
	case count >= 999_500:
		return fmt.Sprintf("%.3gM", count/1e6)
	case count >= 999.5:
		return fmt.Sprintf("%.3gk", count/1e3)
	}
	return fmt.Sprintf("%.3g", count)
}

func formatRate(perSecond float64) string { return formatCount(perSecond) + "/s" }

func formatLatency(milliseconds float64) string { return fmt.Sprintf("%.2f ms", milliseconds) }

func formatMegabytes(bytes float64) string { return fmt.Sprintf("%.0f MB", bytes/1e6) }

// formatAdvantage rounds down, so that a near miss never reads as the target.
func formatAdvantage(times float64) string { return fmt.Sprintf("%.1fx", math.Floor(times*10)/10) }
