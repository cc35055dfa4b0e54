package selector

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// nearMisses are the ways in which two strings differ that a person takes for the same.
var nearMisses = []struct {
	difference string
	erase      func([]byte) []byte
}{
	{"letter case", bytes.ToLower},
	{"surrounding blanks", trimBlanks},
	{"letter case and surrounding blanks", func(b []byte) []byte { return bytes.ToLower(trimBlanks(b)) }},
	{"the quotes that one of them contains", func(b []byte) []byte { return bytes.Trim(b, `"'`) }},
}

func trimBlanks(b []byte) []byte {
	return bytes.TrimFunc(b, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
}

// textHint explains why a string was not found, if it nearly was.
func (e explainer) textHint(term *node) string {
	if slices.ContainsFunc(term.operands, func(n *node) bool { return len(n.value(e.message).Text) > longestText }) {
		return ""
	}
	switch term.op {
	case opEqual, opNotEqual:
		return e.equalityHint(term.operands[0], term.operands[1])
	case opIn:
		return choiceHint(term.operands[0].value(e.message), term.choices)
	case opLike:
		return patternHint(term.operands[0].value(e.message), term.pattern)
	}
	return ""
}

func (e explainer) equalityHint(left, right *node) string {
	a, b := left.value(e.message), right.value(e.message)
	switch {
	case !a.Kind.isText() || !b.Kind.isText() || bytes.Equal(a.Text, b.Text):
		return ""
	case left.op == opLiteral && right.op == opLiteral:
		return "both sides are strings; a property's name takes no single quotes"
	case compare(opEqual, asNumber(UntypedValue(a.Text)), asNumber(UntypedValue(b.Text))) == isTrue:
		return fmt.Sprintf("%s and %s are the same number, but are compared as text", shown(a), shown(b))
	case right.op == opLiteral && bytes.ContainsAny(b.Text, "%*") && matchesAsWildcards(string(b.Text), a.Text):
		return "= knows no wildcards; use LIKE, where % stands for any text"
	}
	return nearMissHint(a, b)
}

func nearMissHint(a, b Value) string {
	for _, miss := range nearMisses {
		if bytes.Equal(miss.erase(a.Text), miss.erase(b.Text)) {
			return fmt.Sprintf("%s and %s differ only in %s", shown(a), shown(b), miss.difference)
		}
	}
	return ""
}

func choiceHint(v Value, choices map[string]struct{}) string {
	if _, found := choices[string(v.Text)]; found {
		return ""
	}
	for _, choice := range slices.Sorted(maps.Keys(choices)) {
		if hint := nearMissHint(v, StringValue([]byte(choice))); hint != "" {
			return hint
		}
		if strings.Contains(choice, ",") && slices.Contains(strings.Split(strings.ReplaceAll(choice, ", ", ","), ","), string(v.Text)) {
			return shown(StringValue([]byte(choice))) + " is one string; each choice takes quotes of its own"
		}
	}
	return ""
}

func patternHint(v Value, pattern *likePattern) string {
	if pattern.matches(v.Text) {
		return ""
	}
	for _, miss := range nearMisses {
		erased, ok := compileLike(string(miss.erase([]byte(pattern.text))), pattern.escape)
		if ok && erased.matches(miss.erase(v.Text)) {
			return fmt.Sprintf("%s and the pattern differ only in %s", shown(v), miss.difference)
		}
	}
	switch {
	case matchesAsWildcards(pattern.text, v.Text):
		return "the wildcards of LIKE are % for any text and _ for one character"
	case matchesAsWildcards("%"+pattern.text+"%", v.Text):
		return "the pattern matches a part of " + shown(v) + ", but LIKE covers the whole; add % at its ends"
	}
	return ""
}

var foreignWildcards = strings.NewReplacer(".*", "%", "*", "%", "?", "_")

// matchesAsWildcards reads a pattern as a shell or a regular expression would have it.
func matchesAsWildcards(pattern string, text []byte) bool {
	compiled, _ := compileLike(foreignWildcards.Replace(pattern), noEscape) // only an escape can fail
	return compiled.matches(text)
}
