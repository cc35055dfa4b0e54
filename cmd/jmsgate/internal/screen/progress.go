package screen

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"
)

// Progress shows how far long work has come, and nothing for short work. A
// terminal has one line that changes; a log gets a line each time.
type Progress struct {
	out   io.Writer
	live  bool
	last  time.Time
	width int // of the line that is on the terminal
}

// NewProgress begins to time the work.
func NewProgress(out io.Writer) *Progress {
	return &Progress{out: out, live: IsTerminal(out), last: time.Now()}
}

// Show may be called at any rate.
func (p *Progress) Show(format string, args ...any) {
	if time.Since(p.last) < time.Second {
		return
	}
	p.last = time.Now()
	line := Line(fmt.Sprintf(format, args...))
	if !p.live {
		fmt.Fprintln(p.out, line)
		return
	}
	p.Clear()
	fmt.Fprint(p.out, line)
	p.width = utf8.RuneCountInString(line)
}

// Clear makes way for other output.
func (p *Progress) Clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%s\r", strings.Repeat(" ", p.width))
		p.width = 0
	}
}
