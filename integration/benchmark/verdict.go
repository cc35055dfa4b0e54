//go:build linux

package main

import "fmt"

// memoryTarget is how many times less than ActiveMQ Classic jmsgate should use.
const memoryTarget = 4.0

// verdict fills the last three cells of a row.
type verdict struct{ advantage, target, met string }

// judge sets jmsgate against the best peer.
func (r report) judge(w workload) verdict {
	v := verdict{target: fmt.Sprintf("%gx", w.target)}
	ours, best := r.cellOf("jmsgate", w), r.bestPeer(w)
	if ours.figure > 0 && best.figure > 0 {
		advantage := w.advantage(ours.figure, best.figure)
		v.advantage, v.met = formatAdvantage(advantage), w.meets(advantage >= w.target, ours.figure, r.diskCeiling(w), r.clientCeiling(w))
	}
	if w.target == 0 {
		v.target, v.met = "none", ""
	}
	return v
}

// bestPeer has no figure if a peer failed, since that one might have been the best.
func (r report) bestPeer(w workload) (best cell) {
	for _, c := range r.columns {
		switch measured, found := c.cells[w.name]; {
		case !found || c.server.role != opponent:
		case measured.err != nil:
			return measured
		case best.figure == 0 || w.advantage(measured.figure, best.figure) > 1:
			best = measured
		}
	}
	return best
}

func (r report) cellOf(server string, w workload) cell {
	for _, c := range r.columns {
		if c.server.name == server {
			return c.cells[w.name]
		}
	}
	return cell{}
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
