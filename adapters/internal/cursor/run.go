package cursor

import (
	"slices"
	"sort"
)

// run stands for neighbouring pages that are wholly acknowledged, so that one held
// position costs the same however many follow it.
type run struct{ from, to uint64 }

// runAfter is the index of the first run that ends past position.
func (c *Cursor) runAfter(position uint64) int {
	return sort.Search(len(c.runs), func(i int) bool { return c.runs[i].to > position })
}

// pastRun is the end of the run that holds position, or position itself if none does.
func (c *Cursor) pastRun(position uint64) uint64 {
	if i := c.runAfter(position); i < len(c.runs) && c.runs[i].from <= position {
		return c.runs[i].to
	}
	return position
}

func (c *Cursor) inRun(position uint64) bool { return c.pastRun(position) > position }

// fold puts a full page into a run, and returns that.
func (c *Cursor) fold(p *page) run {
	joined := run{p.start, p.limit()}
	first := c.runAfter(p.start)
	end := first
	if first > 0 && c.runs[first-1].to == p.start {
		first--
		joined.from = c.runs[first].from
		if p.stored {
			c.obsolete = append(c.obsolete, p.start)
		}
	}
	if end < len(c.runs) && c.runs[end].from == p.limit() {
		joined.to = c.runs[end].to
		end++
		c.obsolete = append(c.obsolete, p.limit())
	}
	c.runs = slices.Replace(c.runs, first, end, joined)
	return joined
}

// dropPassedRuns relies on the floor, which is pending, being in none.
func (c *Cursor) dropPassedRuns() {
	for len(c.runs) > 0 && c.runs[0].from < c.floor {
		passed := c.runs[0]
		c.pastFloor -= passed.to - passed.from
		c.runs, c.obsolete = c.runs[1:], append(c.obsolete, passed.from)
	}
}
