package semantics_test

import (
	"strings"
	"testing"

	"jmsgate/semantics"
)

func queueNamed(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct{ pattern, covered, notCovered string }{
		{"a", "a", "A ab a.b b.a * > a.>"},
		{"a.b", "a.b", "a a.b.c a.* a.>"},
		{"*", "a *", "a.b > a.> *.>"},
		{"a.*", "a.b a.*", "a a.b.c b.b a.> *.b"},
		{"*.b", "a.b *.b", "b a.c a.b.b *.*"},
		{">", "a a.b.c * > a.>", ""},
		{"a.>", "a a.b a.b.c a.* a.> a.b.>", "ab b.a * > *.b"},
		{"a.*.>", "a.b a.b.c a.* a.*.> a.b.>", "a a.>"},
		{"a*", "a*", "a ab"},
	} {
		for want, names := range map[bool]string{true: c.covered, false: c.notCovered} {
			for name := range strings.FieldsSeq(names) {
				if got := queueNamed(c.pattern).Covers(queueNamed(name)); got != want {
					t.Errorf("%s covers %s: got %t", c.pattern, name, got)
				}
			}
		}
	}
}

func TestAPatternCoversOnlyItsOwnKind(t *testing.T) {
	if queueNamed(">").Covers(semantics.Destination{Kind: semantics.Topic, Name: "a"}) {
		t.Error("/queue/> covers a topic")
	}
}

// namesOf lists every name of up to that many words.
func namesOf(length int, words ...string) []string {
	names := words
	if length > 1 {
		for _, rest := range namesOf(length-1, words...) {
			for _, word := range words {
				if word != ">" {
					names = append(names, word+"."+rest)
				}
			}
		}
	}
	return names
}

func TestOnePatternCoversAnotherOnlyIfItMatchesAllItsNames(t *testing.T) {
	patterns, names := namesOf(3, "a", "b", "*", ">"), namesOf(4, "a", "b", "c")
	for _, wide := range patterns {
		for _, narrow := range patterns {
			want := true
			for _, name := range names {
				want = want && (queueNamed(wide).Covers(queueNamed(name)) || !queueNamed(narrow).Covers(queueNamed(name)))
			}
			if got := queueNamed(wide).Covers(queueNamed(narrow)); got != want {
				t.Errorf("%s covers %s: got %t", wide, narrow, got)
			}
		}
	}
}
