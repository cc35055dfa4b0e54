package selector

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// likeByDefinition tries every way to match, one character at a time.
func likeByDefinition(pattern, text []string) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == "%":
		return likeByDefinition(pattern[1:], text) || len(text) > 0 && likeByDefinition(pattern, text[1:])
	case len(text) == 0:
		return false
	}
	return (pattern[0] == "_" || strings.TrimPrefix(pattern[0], "!") == text[0]) && likeByDefinition(pattern[1:], text[1:])
}

func TestLikeAgreesWithItsDefinition(t *testing.T) {
	patterns := rapid.SliceOfN(rapid.SampledFrom([]string{"%", "_", "a", "%", "é", "b", "!%", "!!"}), 0, 7)
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "a", "b", "%", "!", "😀", "\xc3"}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			pattern := patterns.Draw(t, "pattern")
			s := mustParse(t, "a LIKE '"+strings.Join(pattern, "")+"' ESCAPE '!'")
			for _, text := range rapid.SliceOfN(texts, 10, 10).Draw(t, "texts") {
				m := message{"a": StringValue([]byte(strings.Join(text, "")))}
				if got := s.Matches(m); got != likeByDefinition(pattern, text) {
					t.Fatalf("%s gives %v for %q", s, got, text)
				}
			}
		}
	})
}

// A matcher that backtracks would never finish this.
func TestLikeWithManyWildcards(t *testing.T) {
	s := mustParse(t, "a LIKE '"+strings.Repeat("%a_", 1000)+"%b%'")
	checkResult(t, s, message{"a": StringValue([]byte(strings.Repeat("a", 100_000)))}, "F")
}
