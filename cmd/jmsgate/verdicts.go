package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jmsgate/gateway/admin/api"
)

// mostExamples bounds the ids, values and hints that are shown for messages that fare alike.
const mostExamples = 3

// describeExplanations gives the notes, each once, and then what each selector made of the messages.
func describeExplanations(explanations ...api.Explanation) []table {
	var notes []string
	paragraphs := make([]table, 1)
	for _, e := range explanations {
		for _, note := range e.Notes {
			notes = appendNew(notes, note)
		}
		if e.Selector == "" {
			continue
		}
		paragraphs = append(paragraphs, table{
			sentence("Selector: %s", strings.ReplaceAll(e.Selector, "\n", " ")),
			sentence("It selects %d of the %s tested.", e.Matched, counted(e.Examined, "waiting message")),
		})
		for _, group := range alike(e.Messages) {
			paragraphs = append(paragraphs, describeVerdicts(group))
		}
	}
	for _, note := range notes {
		paragraphs[0].row(note)
	}
	return paragraphs
}

// alike groups the messages for which every term has the same result, the largest group first.
func alike(verdicts []api.Verdict) (groups [][]api.Verdict) {
	for _, v := range verdicts {
		i := slices.IndexFunc(groups, func(group []api.Verdict) bool {
			return slices.EqualFunc(group[0].Terms, v.Terms, func(a, b api.Term) bool { return a.Result == b.Result })
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	slices.SortStableFunc(groups, func(a, b []api.Verdict) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func describeVerdicts(group []api.Verdict) table {
	first := group[0]
	ids := examples(group, func(v api.Verdict) string { return string(v.ID) })
	t := table{
		sentence("%s %s: %s", cmp.Or(when(first.Matches(), "Selected:"), "Not selected:"), counted(len(group), "message"), strings.Join(ids, ", ")),
		{"  RESULT", "TERM", "SEEN"},
	}
	var hints []string
	for i, term := range first.Terms {
		seen := examples(group, func(v api.Verdict) string { return valuesOf(v.Terms[i]) })
		t.row("  "+term.Result, strings.Repeat("  ", term.Depth)+strings.ReplaceAll(term.Text, "\n", " "), strings.Join(seen, "; "))
		for _, hint := range examples(group, func(v api.Verdict) string { return v.Terms[i].Hint }) {
			hints = appendNew(hints, hint)
		}
	}
	for _, hint := range hints {
		t.row("  hint: " + hint)
	}
	return t
}

// examples gives the first few distinct texts that are not empty, and "..." for any others.
func examples(group []api.Verdict, textOf func(api.Verdict) string) (texts []string) {
	for _, v := range group {
		if texts = appendNew(texts, textOf(v)); len(texts) > mostExamples {
			return append(texts[:mostExamples], "...")
		}
	}
	return texts
}

func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func valuesOf(term api.Term) string {
	values := make([]string, len(term.Seen))
	for i, seen := range term.Seen {
		switch seen.Type {
		case "null":
			values[i] = seen.Name + " is missing"
		case "string", "untyped":
			values[i] = fmt.Sprintf("%s = '%s'", seen.Name, seen.Value)
		default:
			values[i] = fmt.Sprintf("%s = %s (%s)", seen.Name, seen.Value, seen.Type)
		}
	}
	return strings.Join(values, ", ")
}
