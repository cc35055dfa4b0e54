//go:build linux

package main

import (
	"fmt"
	"math"
)

// verdict sets a cell of jmsgate's against the best peer that has a figure.
type verdict struct {
	times, target float64 // times is 0 if either figure is missing
	// ceiling is the nearest, if the cell is under its target, and share is how near.
	ceiling string
	share   float64
}

func (r *report) judge(c *column, w workload) verdict {
	v, ours, best := verdict{target: floor}, c.cells[w.name].figure, r.bestPeer(w)
	if c.server.backend == "" {
		v.target = max(floor, w.target)
	}
	if ours > 0 && best > 0 {
		v.times = w.advantage(ours, best)
	}
	if v.times > 0 && v.times < v.target {
		v.ceiling, v.share = r.nearestCeiling(c.server, w, ours)
	}
	return v
}

// String follows the figure in its cell.
func (v verdict) String() string {
	if v.times == 0 {
		return ""
	}
	text := formatAdvantage(v.times)
	if v.times < v.target && v.target > floor {
		text += fmt.Sprintf(" of %gx", v.target)
	}
	if v.ceiling != "" {
		text += fmt.Sprintf(", %.0f%% of %s", math.Floor(100*v.share), v.ceiling)
	}
	if v.times < v.target && v.share < nearCeiling {
		text = "**" + text + ", lost**"
	}
	return ", " + text
}

func (r *report) bestPeer(w workload) (best float64) {
	for _, c := range r.columns {
		if figure := c.cells[w.name].figure; c.server.role == opponent && figure > 0 && (best == 0 || w.advantage(figure, best) > 1) {
			best = figure
		}
	}
	return best
}

func (r *report) cellOf(server string, w workload) cell {
	for _, c := range r.columns {
		if c.server.name == server {
			return c.cells[w.name]
		}
	}
	return cell{}
}
