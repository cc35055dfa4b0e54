package selector

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// message is the Fields of the tests.
type message map[string]Value

func (m message) Field(name string) Value { return m[name] }

// scriptCase is one line of a script in testdata, in one of two forms:
//
//	T | selector | name=kind:text name=kind:"quoted text"
//	invalid | selector | position: part of the reason
//
// The result is T, F or U. Lines that start with # are comments.
type scriptCase struct {
	where, want, selector, detail string
}

func readScripts(t testing.TB) []scriptCase {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	var cases []scriptCase
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(content), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			want, rest, _ := strings.Cut(line, " | ")
			text, detail, _ := strings.Cut(rest, " | ")
			cases = append(cases, scriptCase{fmt.Sprintf("%s:%d", filepath.Base(path), i+1), want, text, detail})
		}
	}
	return cases
}

func TestScripts(t *testing.T) {
	for _, c := range readScripts(t) {
		t.Run(c.where, func(t *testing.T) {
			if c.want == "invalid" {
				checkInvalid(t, c.selector, c.detail)
			} else {
				checkResult(t, mustParse(t, c.selector), parseMessage(t, c.detail), c.want)
			}
		})
	}
}

func checkResult(t *testing.T, s *Selector, m Fields, want string) {
	got := map[truth]string{isTrue: "T", isFalse: "F", isUnknown: "U"}[s.root.test(m)]
	if got != want || s.Matches(m) != (want == "T") {
		t.Errorf("%s gives %s and Matches %v, want %s", s, got, s.Matches(m), want)
	}
	if explained := s.Explain(m, nil); explained.Matches() != s.Matches(m) || strings.ToUpper(explained.Result[:1]) != want {
		t.Errorf("%s is explained as %s, want %s", s, explained.Result, want)
	}
	var index Index[int]
	index.Add(s, 1)
	found := index.AppendMatches(make([]int, 0, 1), m)
	if len(found) != strings.Count(want, "T") {
		t.Errorf("%s is %s, and the index found %v", s, want, found)
	}
	if testing.AllocsPerRun(10, func() { s.Matches(m); index.AppendMatches(found[:0], m) }) > 0 {
		t.Errorf("%s allocates", s)
	}
}

func checkInvalid(t *testing.T, text, want string) {
	t.Helper()
	s, err := Parse(text)
	var syntax *SyntaxError
	if s != nil || !errors.As(err, &syntax) {
		t.Fatalf("Parse(%s) gives %v, want a SyntaxError alone", excerpt(text), err)
	}
	position, reason, _ := strings.Cut(want, ": ")
	if strconv.Itoa(syntax.Position) != position || !strings.Contains(syntax.Reason, reason) {
		t.Errorf("Parse(%s): %v; want %s", excerpt(text), err, want)
	}
}

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustParse(t failer, text string) *Selector {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%s): %v", excerpt(text), err)
	}
	return s
}

var propertySyntax = regexp.MustCompile(`([^\s=]+)=(\w+):("[^"]*"|\S*)`)

func parseMessage(t failer, properties string) message {
	if rest := strings.TrimSpace(propertySyntax.ReplaceAllString(properties, "")); rest != "" {
		t.Fatalf("%q is not name=kind:text", rest)
	}
	m := message{}
	for _, match := range propertySyntax.FindAllStringSubmatch(properties, -1) {
		text := match[3]
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
		v, err := parseValue(match[2], text)
		if err != nil {
			t.Fatalf("%s: %v", match[0], err)
		}
		m[match[1]] = v
	}
	return m
}

func parseValue(kind, text string) (Value, error) {
	n, intErr := strconv.ParseInt(text, 10, 64)
	f, floatErr := strconv.ParseFloat(text, 64)
	b, boolErr := strconv.ParseBool(text)
	switch kind {
	case "boolean":
		return BoolValue(b), boolErr
	case "byte":
		return ByteValue(int8(n)), intErr
	case "short":
		return ShortValue(int16(n)), intErr
	case "int":
		return IntValue(int32(n)), intErr
	case "long":
		return LongValue(n), intErr
	case "float":
		return FloatValue(float32(f)), floatErr
	case "double":
		return DoubleValue(f), floatErr
	case "string":
		return StringValue([]byte(text)), nil
	case "untyped":
		return UntypedValue([]byte(text)), nil
	}
	return Value{}, errors.New("no such kind")
}
