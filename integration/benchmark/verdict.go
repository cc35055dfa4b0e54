//go:build linux

package main

import "fmt"

const (
	// nearDiskLimit is the share of the disk's ceiling that counts as its limit.
	nearDiskLimit = 0.9
	// memoryTarget is how many times less than ActiveMQ Classic jmsgate should use.
	memoryTarget = 4.0
)

// verdict fills the last three cells of a row.
type verdict struct{ advantage, target, met string }

// judge sets jmsgate against the best peer. A row in which a peer failed gets no
// verdict, since that peer might have been the best.
func (r report) judge(w workload) verdict {
	v := verdict{target: fmt.Sprintf("%gx", w.target)}
	if w.diskBound {
		v.target = "ahead, or at the disk's limit"
	}
	ours, peers := r.cellsOf(subject, w), r.cellsOf(peer, w)
	if len(ours) == 0 || len(peers) == 0 || ours[0].err != nil {
		return v
	}
	best := peers[0]
	for _, c := range peers {
		if c.err != nil {
			return v
		}
		if w.advantage(c.figure, best.figure) > 1 {
			best = c
		}
	}
	advantage := w.advantage(ours[0].figure, best.figure)
	v.advantage, v.met = formatAdvantage(advantage), yesOrNo(advantage >= w.target || r.atDiskLimit(w, ours[0].figure))
	return v
}

func (r report) atDiskLimit(w workload, rate float64) bool {
	return w.diskBound && r.plan.disk && rate*float64(w.bodySize) >= nearDiskLimit*r.disk.bytesPerSecond
}

func (r report) cellsOf(wanted role, w workload) (cells []cell) {
	for _, c := range r.columns {
		if measured, found := c.cells[w.name]; found && c.server.role == wanted {
			cells = append(cells, measured)
		}
	}
	return cells
}

func (r report) judgeMemory() verdict {
	v := verdict{target: fmt.Sprintf("%gx less than ActiveMQ Classic", memoryTarget)}
	memory := map[string]float64{}
	for _, c := range r.columns {
		memory[c.server.name] = c.memory.figure
	}
	if ours, classic := memory["jmsgate"], memory["classic"]; ours > 0 && classic > 0 {
		v.advantage, v.met = formatAdvantage(classic/ours), yesOrNo(classic/ours >= memoryTarget)
	}
	return v
}

func yesOrNo(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}
