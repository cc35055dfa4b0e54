//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// report is the outcome of a run, so far.
type report struct {
	plan     plan
	disk     diskFigures
	outcomes []outcome
	columns  []*column
}

func (r *report) save() error {
	return errors.Join(
		os.WriteFile(filepath.Join(r.plan.logs, "matrix.md"), []byte(r.markdown()), 0o644),
		os.WriteFile(filepath.Join(r.plan.logs, "matrix.svg"), []byte(r.plot()), 0o644))
}

func (r *report) markdown() string {
	var notes []string
	for _, o := range r.outcomes {
		notes = append(notes, o.String())
	}
	notes = slices.Concat(notes, r.ceilingNotes(), r.failures())
	return strings.Join([]string{r.conditions(), r.matrix(), bullets(notes), "Set-up:\n", bullets(r.setUps())}, "\n")
}

func (r *report) conditions() string {
	return fmt.Sprintf("%s Figures are deliveries a second, each the median of %d × %v, on %d cores (%s) that client and server share. "+
		"jmsgate's are followed by how many times better they are than the best peer's. A cell under its target, %dx unless said, "+
		"gives its share of the nearest ceiling, and is lost if that is under %.0f%%.\n",
		baseNote, r.plan.repeats, r.plan.duration, runtime.NumCPU(), processorName(), floor, 100*nearCeiling)
}

func (r *report) matrix() string {
	columns := slices.Concat(r.withRole(opponent), r.withRole(subject))
	var text strings.Builder
	row := func(title string, cell func(*column) string) {
		for _, c := range columns {
			title += " | " + cell(c)
		}
		text.WriteString("| " + title + " |\n")
	}
	row("Workload", func(c *column) string { return c.server.title })
	row("---", func(*column) string { return "---" })
	for _, w := range r.plan.workloads {
		row(w.title, func(c *column) string { return r.text(c, w) })
	}
	row("Peak resident memory, without the backlog", func(c *column) string { return formatMegabytes(c.memory) })
	return text.String()
}

func (r *report) withRole(wanted role) []*column {
	return slices.DeleteFunc(slices.Clone(r.columns), func(c *column) bool { return c.server.role != wanted })
}

func (r *report) text(c *column, w workload) string {
	measured, found := c.cells[w.name]
	switch {
	case !c.server.runs(w) && c.server.role == opponent:
		return "lacks it"
	case !found:
		return "not run"
	case measured.err != nil:
		return "**failed**"
	}
	text := w.format(measured.figure)
	if w.feature == backlogs {
		text += " of " + formatCount(float64(r.plan.backlogOf(c.server)))
	}
	if c.server.role == subject {
		text += r.judge(c, w).String()
	}
	return text
}

func (r *report) ceilingNotes() (notes []string) {
	if r.plan.disk {
		notes = append(notes, fmt.Sprintf("Ceiling of the disk: %s syncs of %d bytes (p99 %s), and %s a second in synced writes of %d MiB.",
			formatRate(r.disk.syncsPerSecond), smallWrite, formatLatency(r.disk.syncP99), formatMegabytes(r.disk.bytesPerSecond), largeWrite>>20))
	}
	for _, c := range r.withRole(limit) {
		if base := c.cells["base"].figure; base > 0 {
			notes = append(notes, fmt.Sprintf("Ceiling of the base, by %s: %s.", c.server.title, formatRate(base)))
		}
	}
	return notes
}

func (r *report) setUps() (lines []string) {
	for _, c := range r.columns {
		parts := slices.DeleteFunc([]string{c.version, c.server.sync, c.details}, func(part string) bool { return part == "" })
		lines = append(lines, c.server.title+": "+strings.Join(parts, "; ")+".")
	}
	return lines
}

func (r *report) failures() (failures []string) {
	for _, c := range r.columns {
		for _, w := range r.plan.workloads {
			if err := c.cells[w.name].err; err != nil {
				reason, _, _ := strings.Cut(err.Error(), "\n")
				failures = append(failures, fmt.Sprintf("%s failed in `%s`: %s", c.server.title, w.name, reason))
			}
		}
	}
	return failures
}

// jmsgateFailed leaves out the peers, whose failures are results.
func (r *report) jmsgateFailed() bool {
	ours := report{plan: r.plan, columns: r.withRole(subject)}
	return len(ours.failures()) > 0 || slices.ContainsFunc(r.outcomes, func(o outcome) bool { return o.err != nil })
}

func bullets(lines []string) (text string) {
	for _, line := range lines {
		text += "- " + line + "\n"
	}
	return text
}

var processorModel = regexp.MustCompile(`model name\s*: (.*)`)

func processorName() string {
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if match := processorModel.FindSubmatch(info); match != nil {
			return string(match[1])
		}
	}
	return runtime.GOARCH
}
