//go:build integration

package nemesis

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"jmsgate/integration/nemesis/history"
)

// examples is how many of each kind of failure are told in full.
const examples = 3

// report fails the test for each promise that was broken, and then saves the history.
func (l *load) report(v *history.Verdict) {
	for _, kind := range history.Kinds {
		for _, m := range firstFew(v.Broken[kind]) {
			l.t.Errorf("%s: %v\n%s", kind, m, v.Story(m))
		}
	}
	bystanders := l.history.Bystanders()
	for _, c := range firstFew(bystanders) {
		l.t.Errorf("no fault touched this client's gateway: %v", c)
	}
	l.t.Logf("seed %d\n%s\n%s", *seedFlag, l.counts(v, len(bystanders)), l.takeovers())
	if l.t.Failed() {
		file, err := os.Create(filepath.Join(l.dir, "history.txt"))
		must(l.t, err)
		must(l.t, errors.Join(l.history.Write(file), file.Close()))
	}
}

func firstFew[T any](all []T) []T { return all[:min(examples, len(all))] }

func (l *load) counts(v *history.Verdict, bystanders int) string {
	rows := []string{
		fmt.Sprint("faults\t", len(l.history.Faults)), fmt.Sprint("messages\t", v.Messages),
		fmt.Sprint("transactions\t", v.Transactions), fmt.Sprint("connections\t", len(l.history.Clients)),
	}
	for _, kind := range history.Kinds {
		rows = append(rows, fmt.Sprint(kind, "\t", len(v.Broken[kind])))
	}
	return table(append(rows,
		fmt.Sprint("bystanders dropped\t", bystanders), fmt.Sprint("redeliveries\t", v.Redeliveries),
		fmt.Sprintf("allowed repeats\t%d, of which %d were acknowledged twice", v.AllowedRepeats, v.AllowedTwice),
		fmt.Sprintf("longest wait\t%v, by %v", v.LongestWait.Round(time.Millisecond), v.Slowest)))
}

func (l *load) takeovers() string {
	rows := []string{"fault\tcount\tmedian takeover\tlongest"}
	for _, k := range kinds {
		var times []time.Duration
		for _, f := range l.history.Faults {
			if f.Kind == k.name {
				times = append(times, f.Takeover)
			}
		}
		if slices.Sort(times); len(times) > 0 && k.longest == 0 {
			rows = append(rows, fmt.Sprintf("%s\t%d\t%v\t%v", k.name, len(times), times[len(times)/2], slices.Max(times)))
		}
	}
	return table(rows)
}

func table(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.Join(rows, "\n"))
	_ = w.Flush() // a Builder does not fail
	return text.String()
}
