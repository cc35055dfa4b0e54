package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Problem is one mistake in a config file.
type Problem struct {
	File string
	// Line is 0 when the file as a whole is at fault.
	Line int
	// Key is a path such as destinations[0].match, or empty.
	Key string
	// Message says what was found, and what to do.
	Message string
}

func (p Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
	}
	if p.Key != "" {
		place += ": " + p.Key
	}
	return place + ": " + p.Message
}

// Problems are all the mistakes in a file, in the order of its lines.
type Problems []Problem

// Error gives a line to each problem.
func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

// report gathers the problems of one file.
type report struct {
	file     string
	problems Problems
}

func (r *report) add(line int, key, format string, args ...any) {
	message := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", `\n`)
	r.problems = append(r.problems, Problem{r.file, line, key, message})
}

func (r *report) err() error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(r.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return r.problems
}
