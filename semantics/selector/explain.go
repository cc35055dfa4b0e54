package selector

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// These bound an explanation's size and cost, however long the selector and the values are.
const (
	mostTerms   = 100
	mostSeen    = 10
	longestText = 200
)

// Explanation says why a selector is or is not true of one message.
type Explanation struct {
	Result string `json:"result"` // true, false or unknown; only true selects the message
	Terms  []Term `json:"terms"`  // the first 100, which are the same for every message
}

// Term is one condition of a selector. One that is made of others with AND, OR
// or NOT is followed by those, one level deeper.
type Term struct {
	Text   string `json:"text"`
	Depth  int    `json:"depth"`
	Result string `json:"result"`         // true, false or unknown
	Seen   []Seen `json:"seen,omitempty"` // what the message has under each name in the term
	Hint   string `json:"hint,omitempty"` // a likely mistake
}

// Seen is the value that a name had. A long one is cut short.
type Seen struct {
	Name  string `json:"name"`
	Type  string `json:"type"` // as Kind.String has it: null if the message has no such property
	Value string `json:"value"`
}

// Matches reports whether the message is selected.
func (e Explanation) Matches() bool { return e.Result == isTrue.String() }

// Explain evaluates each term, also those that Matches would skip. The names of
// the message's properties serve to suggest one for a name that it lacks.
func (s *Selector) Explain(m Fields, properties []string) Explanation {
	if s == nil {
		return Explanation{Result: isTrue.String(), Terms: []Term{}}
	}
	e := explainer{text: s.text, message: m, properties: properties}
	top := []*node{s.root}
	if s.root.op == opAnd || s.root.op == opOr {
		top = s.root.operands
	}
	return Explanation{Result: s.root.test(m).String(), Terms: e.appendTerms(nil, top, 0)}
}

type explainer struct {
	text       string
	message    Fields
	properties []string
}

func (e explainer) appendTerms(terms []Term, nodes []*node, depth int) []Term {
	for _, n := range nodes {
		if len(terms) == mostTerms {
			break
		}
		term := Term{Text: e.source(n), Depth: depth, Result: n.test(e.message).String()}
		if n.op == opAnd || n.op == opOr || n.op == opNot {
			terms = e.appendTerms(append(terms, term), n.operands, depth+1)
			continue
		}
		term.Seen, term.Hint = e.seen(n), e.hint(n)
		terms = append(terms, term)
	}
	return terms
}

func (e explainer) seen(term *node) (seen []Seen) {
	for n := range term.walk {
		if n.op == opField && len(seen) < mostSeen && !slices.ContainsFunc(seen, func(s Seen) bool { return s.Name == n.name }) {
			v := n.value(e.message)
			seen = append(seen, Seen{Name: n.name, Type: v.Kind.String(), Value: clip(string(v.AppendText(nil)))})
		}
	}
	return seen
}

func (e explainer) source(n *node) string { return clip(e.text[n.start:n.end]) }

// shown writes a value as a selector would.
func shown(v Value) string {
	text := clip(string(v.AppendText(nil)))
	if v.Kind.isText() {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

func clip(text string) string {
	end := longestText
	if len(text) <= end {
		return text
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}
