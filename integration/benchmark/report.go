//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// report is the outcome of a whole run.
type report struct {
	plan     plan
	disk     diskFigures
	outcomes []outcome
	columns  []column
}

func (r report) markdown() string {
	sections := []string{r.conditions(), r.figuresTable()}
	if len(r.outcomes) > 0 {
		sections = append(sections, r.trialsTable())
	}
	sections = append(append(sections, r.brokerSections()...), r.serversTable())
	if r.plan.disk {
		sections = append(sections, fmt.Sprintf(
			"The disk alone, on a preallocated file: %.0f fdatasyncs a second after writes of %d bytes (p99 %s), and %s a second in synced writes of %d MiB.\n",
			r.disk.syncsPerSecond, smallWrite, formatLatency(r.disk.syncP99), formatMegabytes(r.disk.bytesPerSecond), largeWrite>>20))
	}
	if failures := r.failures(); len(failures) > 0 {
		sections = append(sections, "Failed:\n\n- "+strings.Join(failures, "\n- ")+"\n")
	}
	return strings.Join(sections, "\n")
}

func (r report) conditions() string {
	return fmt.Sprintf("Medians of %d runs of %v (one run for the relay and for RabbitMQ without sync; one run of the whole time for browsing and wildcards), on %d cores (%s) that client and server share. Bodies are 256 bytes unless said.\n",
		r.plan.repeats, r.plan.duration, runtime.NumCPU(), processorName())
}

func (r report) figuresTable() string {
	titles := r.eachColumn(func(c column) string { return c.server.title })
	rows := [][]string{row("Workload", titles, verdict{"Times better than the best peer", "Target", "Met"})}
	for _, w := range r.plan.workloads {
		figures := r.eachColumn(func(c column) string { return formatCell(c.cells[w.name], w.format) })
		rows = append(rows, row(w.title, figures, r.judge(w)))
	}
	memory := r.eachColumn(func(c column) string { return formatCell(c.memory, formatMegabytes) })
	return table(append(rows, row("peak resident memory over these runs", memory, r.judgeMemory())))
}

func (r report) serversTable() string {
	rows := [][]string{{"Server", "Version", "Sync setting", "Set-up"}}
	for _, c := range r.columns {
		rows = append(rows, []string{c.server.title, c.version, c.server.sync, c.details})
	}
	return table(rows)
}

func (r report) failures() (failures []string) {
	for _, c := range r.columns {
		for _, w := range r.plan.workloads {
			if err := c.cells[w.name].err; err != nil {
				failures = append(failures, fmt.Sprintf("%s, %s: %v", c.server.title, w.name, err))
			}
		}
		if c.memory.err != nil {
			failures = append(failures, fmt.Sprintf("%s, memory: %v", c.server.title, c.memory.err))
		}
	}
	for _, o := range r.outcomes {
		if o.memory.err != nil {
			failures = append(failures, fmt.Sprintf("jmsgate, %s: %v", o.workload.name, o.memory.err))
		}
	}
	return failures
}

// eachColumn is for the columns of the first table.
func (r report) eachColumn(text func(column) string) (cells []string) {
	for _, c := range r.columns {
		if c.server.role != onBroker {
			cells = append(cells, text(c))
		}
	}
	return cells
}

func row(title string, figures []string, v verdict) []string {
	return slices.Concat([]string{title}, figures, []string{v.advantage, v.target, v.met})
}

func table(rows [][]string) string {
	var text strings.Builder
	for i, cells := range rows {
		text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return text.String()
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
