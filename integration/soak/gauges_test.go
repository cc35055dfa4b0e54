//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestALeakIsToldFromWarmingUpAndGarbage(t *testing.T) {
	var steady, leaking []reading
	for i := range samples {
		r := reading{min(float64(i), 50), float64(10 + i%7*5), 30, 20, 40}
		steady = append(steady, r)
		r[2] += float64(i) / 10
		leaking = append(leaking, r)
	}
	if table, flat := judge(steady); !flat {
		t.Errorf("not flat:\n%s", table)
	}
	if table, flat := judge(leaking); flat || !strings.Contains(table, "| Goroutines | 32 | 38 | 44 | 48 | **no** |") {
		t.Errorf("flat is %v:\n%s", flat, table)
	}
}
