//go:build linux

package main

import (
	"fmt"
	"math"
)

// nearCeiling is the share of a ceiling at which a target counts as met: there it
// is the disk, the client or the backend that sets the figure.
const nearCeiling = 0.7

// ceiling is the best figure that something allows, measured without jmsgate. 0 is unknown.
type ceiling struct {
	of     string
	figure float64
}

func (r report) clientCeiling(w workload) ceiling {
	return ceiling{"client", r.cellOf("relay", w).figure}
}

// diskCeiling lets one sync confirm all that the producers have outstanding.
func (r report) diskCeiling(w workload) ceiling {
	switch {
	case !w.persistent || w.outstanding == 0:
		return ceiling{}
	case w.latency:
		return ceiling{"disk", r.disk.syncP99}
	}
	return ceiling{"disk", min(r.disk.syncsPerSecond*float64(w.outstanding), r.disk.bytesPerSecond/float64(w.bodySize))}
}

// meets says whether a figure meets its target, and names the ceiling if it is by one.
func (w workload) meets(onTarget bool, ours float64, ceilings ...ceiling) string {
	for _, c := range ceilings {
		if share := w.advantage(ours, c.figure); !onTarget && c.figure > 0 && share >= nearCeiling {
			return fmt.Sprintf("yes, at %.0f%% of the %s's ceiling", math.Floor(100*share), c.of)
		}
	}
	return yesOrNo(onTarget)
}
