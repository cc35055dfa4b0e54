package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/text/width"

	"jmsgate/cmd/jmsgate/internal/screen"
)

// table is rows of cells, which may hold any text.
type table [][]any

// tableOf is empty, without even a heading, if there are no items.
func tableOf[T any](heading []any, row func(T) []any, items ...T) (t table) {
	for i, item := range items {
		if i == 0 {
			t.row(heading...)
		}
		t.row(row(item)...)
	}
	return t
}

func (t *table) row(cells ...any) { *t = append(*t, cells) }

// add appends a row of a name and a value.
func (t *table) add(name, format string, args ...any) { t.row(name, fmt.Sprintf(format, args...)) }

func (t table) print(out io.Writer) error {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = withFillers(screen.Line(fmt.Sprint(cell)))
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush() // a Builder never fails
	_, err := io.WriteString(out, strings.ReplaceAll(text.String(), filler, ""))
	return err
}

// filler stands for the second column of a wide character, since tabwriter counts runes.
// No cell has one of its own, as screen.Line escapes it.
const filler = "\x00"

func withFillers(cell string) string {
	var filled strings.Builder
	for _, r := range cell {
		filled.WriteRune(r)
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			filled.WriteString(filler)
		}
	}
	return filled.String()
}

// cell stands a dash in for a zero value, so that each row has as many words as columns.
func cell[T comparable](value T) any {
	if value == *new(T) {
		return "-"
	}
	return value
}

// marks joins those of some words that are not empty.
func marks(words ...string) any {
	return cell(strings.Join(strings.Fields(strings.Join(words, " ")), ","))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// span gives milliseconds in their two largest units.
func span(millis int64) string {
	switch s := millis / 1000; {
	case millis <= 0:
		return "-"
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 60*60:
		return fmt.Sprintf("%dm%ds", s/60, s%60)
	case s < 24*60*60:
		return fmt.Sprintf("%dh%dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd%dh", s/(24*3600), s/3600%24)
	}
}

func age(epochMillis int64) string {
	if epochMillis == 0 {
		return "-"
	}
	return span(max(1, time.Now().UnixMilli()-epochMillis))
}

func moment(epochMillis int64) string {
	if epochMillis == 0 {
		return ""
	}
	return time.UnixMilli(epochMillis).Format(time.RFC3339)
}

// counted gives "1 message" or "2 messages".
func counted[N int | int64](n N, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, when(n != 1, "s"))
}
