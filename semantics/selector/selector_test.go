package selector

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBlankMeansNoSelector(t *testing.T) {
	for _, text := range []string{"", " \t\f\r\n", convertPrefix + " "} {
		if s := mustParse(t, text); s != nil || !s.Matches(message{}) || s.String() != "" {
			t.Errorf("Parse(%q) = %v, want nil, which matches everything", text, s)
		}
	}
}

func TestStringIsTheSourceText(t *testing.T) {
	const text = " " + convertPrefix + "a\t=\f1\r\nor b "
	if got := mustParse(t, text).String(); got != text {
		t.Errorf("got %q", got)
	}
}

func TestErrorText(t *testing.T) {
	_, err := Parse("amount >")
	const want = "invalid selector at position 9: expected a property name or a value, found the end of the selector"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	checkInvalid(t, "a = '\xff'", "5: UTF-8")
	checkInvalid(t, "a\v= 1", `2: "\v"`)
	checkInvalid(t, "a "+strings.Repeat("b", 99), `3: "`+strings.Repeat("b", 40)+`"...`)
}

func TestLengthLimit(t *testing.T) {
	longest := "a" + strings.Repeat(" ", MaxLength-1)
	mustParse(t, longest)
	checkInvalid(t, longest+" ", "65537: the limit is 65536")
}

func TestNestingLimit(t *testing.T) {
	for opener, closer := range map[string]string{"(": ")", "NOT ": "", "-": ""} {
		nest := func(depth int) string {
			return strings.Repeat(opener, depth) + "a = 1" + strings.Repeat(closer, depth)
		}
		checkResult(t, mustParse(t, nest(MaxNesting)), message{"a": IntValue(1)}, "T")
		checkInvalid(t, nest(10_000), fmt.Sprintf("%d: more than 100 deep", MaxNesting*len(opener)+1))
	}
}

// numbered joins count terms, each formatted with its number.
func numbered(format, separator string, count int) string {
	terms := make([]string, count)
	for i := range terms {
		terms[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(terms, separator)
}

func TestLongChainsStayFlat(t *testing.T) {
	for _, text := range []string{
		numbered("(a=%d)", " OR ", 5000),
		numbered("a>-%d", " AND ", 5000),
		"a" + strings.Repeat("+1-1", 15_000) + "=4999",
		"a IN (" + numbered("'%d'", ",", 9000) + ")",
	} {
		s := mustParse(t, text)
		checkResult(t, s, message{"a": UntypedValue([]byte("4999"))}, "T")
		if got := height(s.root); got > 3 {
			t.Errorf("%s makes a tree of height %d", excerpt(text), got)
		}
	}
}

func height(n *node) int {
	below := 0
	for _, operand := range n.operands {
		below = max(below, height(operand))
	}
	return below + 1
}

func FuzzParse(f *testing.F) {
	for _, c := range readScripts(f) {
		f.Add(c.selector, []byte("12"), uint64(12))
	}
	f.Fuzz(func(t *testing.T, text string, content []byte, bits uint64) {
		s, err := Parse(text)
		if err != nil {
			var syntax *SyntaxError
			if !errors.As(err, &syntax) || syntax.Position < 1 || syntax.Position > utf8.RuneCountInString(text)+1 {
				t.Fatalf("error without a position in the text: %v", err)
			}
			return
		}
		var index Index[int]
		index.Add(s, 1)
		for kind := range Untyped + 1 {
			m := everyField{Kind: kind, Bits: bits, Text: content}
			if kind == Bool {
				m.Bits &= 1
			}
			if found := index.AppendMatches(nil, m); len(found) > 1 || (len(found) == 1) != s.Matches(m) {
				t.Fatalf("for %v the index found %v, and Matches gives %v", m, found, s.Matches(m))
			}
			if explained := s.Explain(m, []string{string(content)}); explained.Matches() != s.Matches(m) {
				t.Fatalf("for %v the explanation is %s, and Matches gives %v", m, explained.Result, s.Matches(m))
			}
		}
	})
}

// everyField is a message that has one value under all names.
type everyField Value

func (m everyField) Field(string) Value { return Value(m) }
