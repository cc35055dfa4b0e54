//go:build linux

package main

// nearCeiling is the share of a ceiling at which a cell counts as explained: there it
// is the disk, the client or the backend that sets the figure.
const nearCeiling = 0.7

// ceiling is the best figure that something allows, measured without jmsgate. 0 is unknown.
type ceiling struct {
	of     string
	figure float64
}

// needs says whether a cell is under its target that this limit may explain. The
// base always has its ceilings.
func (r *report) needs(l server, w workload) bool {
	for _, c := range r.columns {
		if v := r.judge(c, w); c.server.role == subject && v.times > 0 && v.times < v.target && (l.native == nil || l.name == c.server.backend) {
			return true
		}
	}
	return w.name == "base" || r.plan.ceilings
}

// nearestCeiling returns the one of which a figure is the greatest share.
func (r *report) nearestCeiling(s server, w workload, figure float64) (of string, share float64) {
	for _, c := range []ceiling{{"client", r.cellOf("relay", w).figure}, {"backend", r.cellOf(s.backend, w).figure}, {"disk", r.diskCeiling(w)}} {
		if c.figure > 0 && w.advantage(figure, c.figure) > share && (c.of != "disk" || s.backend == "") {
			of, share = c.of, w.advantage(figure, c.figure)
		}
	}
	return of, share
}

// diskCeiling lets one sync confirm all that the producers have outstanding.
func (r *report) diskCeiling(w workload) float64 {
	s := w.shape()
	switch {
	case !w.stores():
		return 0
	case w.latency:
		return r.disk.syncP99
	}
	return min(r.disk.syncsPerSecond*float64(s.producers*s.pending), r.disk.bytesPerSecond/float64(s.size))
}
