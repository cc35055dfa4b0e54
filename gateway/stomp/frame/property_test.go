package frame

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func textOf(alphabet string, least int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), least, 12, -1)
}

// carriable draws a frame that the version can carry exactly.
func carriable(v Version) *rapid.Generator[plain] {
	names, values := "anrc\\é\r\n: ", "anrc\\é\r\n: "
	if v == V10 {
		names, values = "anrc\\é\r ", "anrc\\é\r:"
	}
	return rapid.Custom(func(t *rapid.T) plain {
		p := plain{command: Command(rapid.IntRange(int(Send), int(Error)).Draw(t, "command"))}
		for range rapid.IntRange(0, 6).Draw(t, "headers") {
			p.headers = append(p.headers, [2]string{textOf(names, 1).Draw(t, "name"), textOf(values, 0).Draw(t, "value")})
		}
		p.body = strings.Repeat(textOf("a\\\r\n\x00", 0).Draw(t, "body"), rapid.IntRange(1, 2000).Draw(t, "repeats"))
		if strings.Contains(p.body, "\x00") || rapid.Bool().Draw(t, "counted") {
			p.headers = append(p.headers, [2]string{"content-length", strconv.Itoa(len(p.body))})
		}
		return p
	})
}

var anyVersion = rapid.SampledFrom([]Version{V10, V11, V12})

// A failure prints its seed, for -rapid.seed.
func TestRoundTripInAnyChunks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyVersion.Draw(t, "version")
		want := rapid.SliceOfN(carriable(v), 1, 10).Draw(t, "frames")
		var wire []byte
		for _, p := range want {
			wire = append(p.encode(wire, v), textOf("\n\r", 0).Draw(t, "beats")...)
		}
		sizes := rapid.SliceOfN(rapid.IntRange(1, 20_000), 1, 8).Draw(t, "chunks")
		got, refusal := readAll(newReaderFor(v, inChunks(string(wire), sizes...), Limits{}))
		if refusal != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v", got, refusal)
		}
	})
}

func TestNoHeaderBreaksAFrame(t *testing.T) {
	hostile := "a\\\r\n:\x00 "
	rapid.Check(t, func(t *rapid.T) {
		v := anyVersion.Draw(t, "version")
		sent := plain{
			command: rapid.SampledFrom([]Command{Message, Connected}).Draw(t, "command"),
			headers: headers(textOf(hostile, 1).Draw(t, "name"), textOf(hostile, 0).Draw(t, "value"), "last", "1"),
			body:    "body",
		}
		got, refusal := readAll(newReaderFor(v, whole(string(sent.encode(nil, v))), Limits{}))
		if len(got) != 1 || len(got[0].headers) != 2 || got[0].headers[1] != sent.headers[1] || got[0].body != sent.body {
			t.Fatalf("got %q, %v", got, refusal)
		}
	})
}

// FuzzReader checks that how the bytes are cut into reads never changes which
// frames are accepted, and that none of those is over a limit.
func FuzzReader(f *testing.F) {
	for _, c := range acceptedFrames {
		f.Add(c.input, uint8(c.version), uint8(0))
	}
	for _, c := range refusedFrames {
		f.Add(c.input, uint8(V12), uint8(2))
	}
	f.Fuzz(func(t *testing.T, input string, version, chunk uint8) {
		v := Version(version % 3)
		atOnce, refusal := readAll(newReaderFor(v, whole(input), tightLimits))
		inPieces, laterRefusal := readAll(newReaderFor(v, inChunks(input, int(chunk)+1), tightLimits))
		if !reflect.DeepEqual(atOnce, inPieces) || (refusal == nil) != (laterRefusal == nil) {
			t.Fatalf("at once: %q, %v; in pieces: %q, %v", atOnce, refusal, inPieces, laterRefusal)
		}
		for _, p := range atOnce {
			if len(p.body) > tightLimits.MaxBody || len(p.headers) > tightLimits.MaxHeaders {
				t.Fatalf("accepted %q", p)
			}
		}
	})
}
