//go:build linux

package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The plot's measures, in pixels, and the ends of its axis.
const (
	plotWidth, plotLeft, plotTop = 860, 310, 64
	rowHeight, perDoubling       = 18, 52
	leastRatio, mostRatio        = 1.0 / 16, 64.0
)

// colours can be told apart with any colour vision.
var colours = [...]string{"#0072b2", "#e69f00", "#009e73"}

// plot is an SVG with a dot for each ratio to the best peer, on a logarithmic axis.
func (r *report) plot() string {
	var svg strings.Builder
	add := func(format string, args ...any) { svg.WriteString(fmt.Sprintf(format, args...) + "\n") }
	x := func(ratio float64) float64 {
		return plotLeft + perDoubling*math.Log2(min(max(ratio, leastRatio), mostRatio)/leastRatio)
	}
	bottom := plotTop + rowHeight*len(r.plan.workloads)
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`, plotWidth, bottom)
	add(`<rect width="100%%" height="100%%" fill="white"/><text x="10" y="22" font-weight="bold">Times better than the best peer</text>`)
	for ratio := leastRatio; ratio <= mostRatio; ratio *= 2 {
		stroke := "#ddd"
		if ratio == 1 || ratio == floor {
			stroke = "#555"
		}
		add(`<path d="M%.0f 52V%d" stroke="%s"/><text x="%.0[1]f" y="46" text-anchor="middle">%.2[4]gx</text>`, x(ratio), bottom, stroke, ratio)
	}
	for i, w := range r.plan.workloads {
		y := plotTop + rowHeight*i
		add(`<text x="%d" y="%d" text-anchor="end">%s</text><path d="M%d %dH%.0f" stroke="#eee"/>`,
			plotLeft-12, y+4, html.EscapeString(w.title), plotLeft, y, x(mostRatio))
	}
	for i, c := range r.withRole(subject) {
		dot := func(x float64, y int) {
			add(`<circle cx="%.0f" cy="%d" r="4.5" fill="%s" opacity=".85"/>`, x, y, colours[i])
		}
		dot(float64(plotLeft+170*i), 18)
		add(`<text x="%d" y="22">%s</text>`, plotLeft+170*i+10, c.server.title)
		for row, w := range r.plan.workloads {
			if v := r.judge(c, w); v.times > 0 {
				dot(x(v.times), plotTop+rowHeight*row)
			}
		}
	}
	return svg.String() + "</svg>\n"
}
