package frame

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzSplit(f *testing.F) {
	f.Add([]byte("a\x00\n\nb\x00\n"), "\ncontent-length:1")
	f.Add([]byte{}, "")
	f.Fuzz(func(t *testing.T, body []byte, value string) {
		head := AppendHeader(AppendCommand(nil, Send), V12, "x", value)
		counted := AppendBody(AppendIntHeader(bytes.Clone(head), "content-length", int64(len(body))), body)
		text := AppendBody(head, bytes.ReplaceAll(body, []byte{0}, nil))
		want := [][]byte{counted[:len(counted)-1], text[:len(text)-1], []byte("\n")}
		if got := slices.Collect(Split(slices.Concat(counted, text, []byte("\n")))); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("got %q, want %q", got, want)
		}
		for piece := range Split(body) {
			if len(piece) == 0 {
				t.Fatalf("an empty piece of %q", body)
			}
		}
	})
}
