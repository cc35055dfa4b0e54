package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// table is rows of a name and a value, apart by a tab.
type table []byte

func (t *table) add(name, format string, args ...any) {
	*t = fmt.Appendf(*t, "%s\t%s\n", name, fmt.Sprintf(format, args...))
}

func (t table) print(out io.Writer) error {
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := aligned.Write(t); err != nil {
		return err
	}
	return aligned.Flush()
}
