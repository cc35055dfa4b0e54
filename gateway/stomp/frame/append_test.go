package frame

import "testing"

func TestAppendHeader(t *testing.T) {
	for _, c := range []struct {
		version           Version
		name, value, want string
	}{
		{V12, "a", "", "a:\n"},
		{V12, "a:\\", "\n\r:\\", `a\c\\:\n\r\c\\` + "\n"},
		{V11, "a:\\", "\n\r:\\", `a\c\\:\n` + "\r" + `\c\\` + "\n"},
		{V10, "a:\\", "\n\r:\\", `a\c\:\n` + "\r" + `:\` + "\n"},
		{V12, "a\x00", "\x00", "a\uFFFD:\uFFFD\n"},
		{V12, "", "nameless", ""},
	} {
		if got := AppendHeader(nil, c.version, c.name, c.value); string(got) != c.want {
			t.Errorf("%v, %q, %q: got %q, want %q", c.version, c.name, c.value, got, c.want)
		}
	}
}

func TestAppendFrame(t *testing.T) {
	got := AppendBody(AppendIntHeader(AppendCommand([]byte("kept"), Message), "n", -12), []byte("hi"))
	if want := "keptMESSAGE\nn:-12\n\nhi\x00\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesParseBack(t *testing.T) {
	for c := Connect; c <= Error; c++ {
		if got := parseCommand([]byte(c.String())); got != c {
			t.Errorf("%v parsed as %v", c, got)
		}
	}
	for v := V10; v <= V12; v++ {
		if got, known := ParseVersion(v.String()); got != v || !known {
			t.Errorf("%v parsed as %v", v, got)
		}
	}
}
