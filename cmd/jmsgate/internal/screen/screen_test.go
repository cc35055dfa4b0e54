package screen

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestEscapes(t *testing.T) {
	const text = "é \x1b[2J\u009b\u202e\xff\t\"\r\n\r"
	if got, want := Line(text), `é \x1b[2J\u009b\u202e\xff\t"\r\n\r`; got != want {
		t.Errorf("Line gives %q, want %q", got, want)
	}
	if got, want := Lines(text), `é \x1b[2J\u009b\u202e\xff`+"\t\"\n"+`\r`; got != want {
		t.Errorf("Lines gives %q, want %q", got, want)
	}
}

func FuzzNothingControlsTheTerminal(f *testing.F) {
	f.Add("é\x1b[2J\x7f\u009b\u202e\U000e0001\n")
	f.Add("\x9b")
	f.Fuzz(func(t *testing.T, text string) {
		encoded, err := JSON(text)
		var decoded string
		if err != nil || json.Unmarshal(encoded, &decoded) != nil || utf8.ValidString(text) && decoded != text {
			t.Errorf("%q became %s, %v", text, encoded, err)
		}
		shown := Line(text) + strings.TrimSuffix(string(encoded), "\n")
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("%q is shown as %q", text, shown)
		}
	})
}

func TestProgressIsOnlyForLongWork(t *testing.T) {
	for live, want := range map[bool]string{false: "4 of 9\n8 of 9\n", true: "4 of 9\r      \r8 of 9\r      \r"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := NewProgress(&out)
			p.live = live
			for i := range 9 {
				p.Show("%d of 9", i)
				time.Sleep(time.Second / 4)
			}
			if p.Clear(); out.String() != want {
				t.Errorf("got %q, want %q", out.String(), want)
			}
		})
	}
}
