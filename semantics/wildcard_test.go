package semantics

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAWordPatternMatchesAsItsRegularExpressionDoes(t *testing.T) {
	words := func(choices ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(choices), 1, 6)
	}
	toExpression := strings.NewReplacer(".#", `(\.[ab])*`, ".*", `\.[ab]`, ".", `\.`)
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := words("a", "b", "*", "#").Draw(t, "pattern"), strings.Join(words("a", "b").Draw(t, "name"), ".")
		text := strings.Join(pattern, ".")
		want := regexp.MustCompile("^" + toExpression.Replace("."+text) + "$").MatchString("." + name)
		if got := wordPattern(pattern).matches(name); got != want {
			t.Fatalf("%s on %s: got %v", text, name, got)
		}
		var tree topicTree
		sub := &subscription{}
		sub.setPattern(Destination{Topic, text})
		tree.add(sub)
		if found := tree.appendMatches(nil, name, nil); len(found) > 1 || len(found) == 1 != want {
			t.Fatalf("%s on %s: the tree finds it %d times", text, name, len(found))
		}
		if want && !widened(Destination{Topic, text}).Covers(Destination{Topic, name}) {
			t.Fatalf("%s matches %s, but its widened form does not", text, name)
		}
	})
}
