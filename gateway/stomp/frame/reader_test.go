package frame

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

var acceptedFrames = []struct {
	name    string
	version Version
	input   string
	want    plain
}{
	{"no headers", V12, "DISCONNECT\n\n\x00", plain{command: Disconnect}},
	{"line ends around a frame", V11, "\n\r\n\nSEND\na:1\n\nhi\x00\n\r\n", plain{Send, headers("a", "1"), "hi"}},
	{"repeats in order", V12, "SEND\na:1\nb:\na:2\n\n\x00", plain{Send, headers("a", "1", "b", "", "a", "2"), ""}},
	{"bare colon in a value", V12, "SEND\na:b:c\n\n\x00", plain{Send, headers("a", "b:c"), ""}},
	{"NULs under content-length", V12, "SEND\ncontent-length:3\n\n\x00a\x00\x00", plain{Send, headers("content-length", "3"), "\x00a\x00"}},
	{"content-length of zero", V12, "ACK\ncontent-length:0\n\n\x00", plain{Ack, headers("content-length", "0"), ""}},
	{"first content-length wins", V12, "SEND\ncontent-length:1\ncontent-length:x\n\na\x00", plain{Send, headers("content-length", "1", "content-length", "x"), "a"}},
	{"body is never unescaped", V12, "SEND\n\n\r\n\\n\x00", plain{Send, nil, "\r\n\\n"}},

	{"1.2 escapes", V12, `SEND` + "\n" + `a\cb:\n\r\c\\n` + "\n\n\x00", plain{Send, headers("a:b", "\n\r:\\n"), ""}},
	{"1.1 has no CR escape", V11, "SEND\na:\\r\\n\n\n\x00", plain{Send, headers("a", "\\r\n"), ""}},
	{"1.0 has no escapes", V10, "SEND\na:\\n\\\\\n\n\x00", plain{Send, headers("a", `\n\\`), ""}},
	{"unknown escapes stay", V12, "SEND\na:\\t\\c\\\n\n\x00", plain{Send, headers("a", `\t:\`), ""}},
	{"CONNECT has no escapes", V12, "CONNECT\npasscode:a\\nb\n\n\x00", plain{Connect, headers("passcode", `a\nb`), ""}},
	{"CONNECTED has no escapes", V12, "CONNECTED\nserver:a\\cb\n\n\x00", plain{Connected, headers("server", `a\cb`), ""}},

	{"1.2 mixes line ends", V12, "SEND\na:1\r\nb:2\n\r\nx\x00", plain{Send, headers("a", "1", "b", "2"), "x"}},
	{"CONNECT mixes line ends", V10, "STOMP\nlogin:a\r\n\r\n\x00", plain{Stomp, headers("login", "a"), ""}},
	{"1.1 keeps a CR", V11, "SEND\na:1\r\n\n\x00", plain{Send, headers("a", "1\r"), ""}},
	{"1.1 in CRLF throughout", V11, "UNSUBSCRIBE\r\nid:1\r\n\r\n\x00", plain{Unsubscribe, headers("id", "1"), ""}},

	{"1.0 trims", V10, "SEND\na: x y\t\nb: \ncontent-length: 1 \n\n\x00\x00", plain{Send, headers("a", "x y", "b", "", "content-length", "1"), "\x00"}},
	{"1.1 does not trim", V11, "SEND\na: x \n\n\x00", plain{Send, headers("a", " x "), ""}},
	{"a 1.0 CONNECT is trimmed", V10, "CONNECT\nlogin: a \n\n\x00", plain{Connect, headers("login", "a"), ""}},
	{"a later CONNECT is not", V10, "CONNECT\npasscode:a \naccept-version:1.2\n\n\x00", plain{Connect, headers("passcode", "a ", "accept-version", "1.2"), ""}},
}

func TestReaderAccepts(t *testing.T) {
	for _, c := range acceptedFrames {
		t.Run(c.name, func(t *testing.T) {
			for _, source := range []io.Reader{whole(c.input + c.input), inChunks(c.input+c.input, 1)} {
				got, refusal := readAll(newReaderFor(c.version, source, Limits{}))
				if refusal != nil || !reflect.DeepEqual(got, []plain{c.want, c.want}) {
					t.Errorf("from %T: got %q, %v; want %q twice", source, got, refusal, c.want)
				}
			}
		})
	}
}

var tightLimits = Limits{MaxBody: 8, MaxHeaderBytes: 48, MaxHeaders: 3}

// Each input stops at the first byte that proves it wrong.
var refusedFrames = []struct{ name, input, reason string }{
	{"unknown command", "SENT", `unknown command "SENT"`},
	{"lower case", "s", "unknown command"},
	{"part of a command", "SEN\n", `unknown command "SEN"`},
	{"command and more", "SEND ", "unknown command"},
	{"command, CR and more", "SEND\rx", "unknown command"},
	{"stray NUL", "\x00", "unknown command"},
	{"no colon", "SEND\nabc\n", `header line "abc" has no colon`},
	{"no name", "SEND\n:abc\n", "no name"},
	{"NUL in a value", "SEND\na:b\x00", "NUL inside the headers"},
	{"no empty line", "DISCONNECT\n\x00", "NUL inside the headers"},
	{"word as length", "SEND\ncontent-length:ten\n\n", `content-length is "ten", which is not`},
	{"empty length", "SEND\ncontent-length:\n\n", `content-length is "", which is not`},
	{"negative length", "SEND\ncontent-length:-1\n\n", `content-length is "-1", which is not`},
	{"padded length", "SEND\ncontent-length: 1\n\n", `content-length is " 1", which is not`},
	{"length that would wrap to 1", "SEND\ncontent-length:18446744073709551617\n\n", "over the limit of 8 bytes"},
	{"length over the limit", "SEND\ncontent-length:9\n\n", "over the limit of 8 bytes"},
	{"body over the limit", "SEND\n\n123456789", "over the limit of 8 bytes"},
	{"body longer than said", "SEND\ncontent-length:1\n\nab", "no NUL after the 1 bytes"},
	{"too many headers", "SEND\na:\nb:\nc:\nd:\n", `header "d" is over the limit of 3 headers`},
	{"endless header", "SEND\nlong:" + strings.Repeat("x", 44), `header "long" takes the headers over the limit of 48 bytes`},
	{"headers add up", "SEND\na:" + strings.Repeat("x", 43) + "\nb:\n", `header "b" takes the headers over`},
}

func TestReaderRefusesAtOnce(t *testing.T) {
	for _, c := range refusedFrames {
		t.Run(c.name, func(t *testing.T) {
			for _, source := range []io.Reader{whole(c.input), inChunks(c.input, 1)} {
				r := newReaderFor(V12, source, tightLimits)
				if _, refusal := readAll(r); refusal == nil || !strings.Contains(refusal.Reason, c.reason) {
					t.Errorf("from %T: got %v, want %q", source, refusal, c.reason)
				} else if _, again := r.Next(); !errors.Is(again, refusal) {
					t.Errorf("after the refusal Next gave %v", again)
				}
			}
		})
	}
}

func TestFrameAtEveryLimitIsAccepted(t *testing.T) {
	input := "SEND\na:\nb:\nc:" + strings.Repeat("x", 39) + "\n\r\n12345678\x00"
	if frames, refusal := readAll(newReaderFor(V12, inChunks(input, 1), tightLimits)); len(frames) != 1 {
		t.Errorf("got %q, %v", frames, refusal)
	}
}

func TestOtherProtocolsAreNamedBriefly(t *testing.T) {
	for protocol, greeting := range map[string]string{
		"HTTP":     "GET /" + strings.Repeat("x", 1000) + " HTTP/1.1\r\n",
		"TLS":      "\x16\x03\x01\x02\x00\x01",
		"AMQP":     "AMQP\x00\x01\x00\x00",
		"OpenWire": "\x00\x00\x01\x52\x01ActiveMQ",
	} {
		_, refusal := readAll(NewReader(whole(greeting), Limits{}))
		if refusal == nil || !strings.Contains(refusal.Reason, "looks like "+protocol) || len(refusal.Reason) > 200 {
			t.Errorf("%s: got %v", protocol, refusal)
		}
	}
}

func TestRefusalNamesTheReceipt(t *testing.T) {
	for input, want := range map[string]string{
		"SEND\nreceipt:a\\cb\ncontent-length:9\n\n": "a:b",
		"SEND\r\nbad\r\nreceipt:later\r\n\r\n":      "later",
		"SNED\nreceipt:1\n\n\x00":                   "1",
		"SEND\nbad\nreceipt:cut sho":                "",
		"SEND\nbad\n\nreceipt:in the body\n":        "",
		"SEND\nbad\n\x00\nACK\nreceipt:next\n":      "",
	} {
		_, refusal := readAll(newReaderFor(V12, whole(input), tightLimits))
		if refusal == nil || refusal.Receipt != want {
			t.Errorf("%q: got %#v, want receipt %q", input, refusal, want)
		}
	}
}

func TestSettingsApplyToBufferedFrames(t *testing.T) {
	r := NewReader(whole("CONNECT\n\n\x00SEND\na:\\c\n\n123456789\x00"), tightLimits)
	readOne(t, r)
	r.SetVersion(V12)
	r.SetLimits(Limits{})
	if got := readOne(t, r).Get("a"); string(got) != ":" {
		t.Errorf("got %q", got)
	}
}

func TestGet(t *testing.T) {
	f := readOne(t, NewReader(whole("SEND\na:1\na:2\nblank:  \n\n\x00"), Limits{}))
	for _, f := range []*Frame{f, f.Clone()} {
		if first, blank, absent := f.Get("a"), f.Get("blank"), f.Get("b"); string(first) != "1" || blank == nil || len(blank) > 0 || absent != nil {
			t.Errorf("got %q, %#v, %#v", first, blank, absent)
		}
	}
}

func TestAppendingToAFrameLeavesTheNextAlone(t *testing.T) {
	r := NewReader(whole("SEND\na:1\n\nx\x00ACK\n\n\x00"), Limits{})
	f := readOne(t, r)
	_, _ = append(f.Get("a"), "overwritten"...), append(f.Body, "overwritten"...)
	body := string(f.Body)
	if next := readOne(t, r); body != "x" || next.Command != Ack {
		t.Errorf("got %q, then %v", body, next.Command)
	}
}

func TestBytesThatComeWithAnErrorAreParsed(t *testing.T) {
	r := NewReader(iotest.DataErrReader(whole("ACK\n\n\x00SE")), Limits{})
	readOne(t, r)
	if err := r.Fill(); !errors.Is(err, io.EOF) || r.Buffered() != 2 {
		t.Errorf("got %v with %d bytes buffered", err, r.Buffered())
	}
}

func TestReadingGoesOnAfterATimeout(t *testing.T) {
	r := NewReader(iotest.TimeoutReader(inChunks("SEND\na:1\n\nx\x00", 7)), Limits{})
	if first, second := r.Fill(), r.Fill(); first != nil || !errors.Is(second, iotest.ErrTimeout) {
		t.Fatalf("got %v, then %v", first, second)
	}
	if got := readOne(t, r).Get("a"); string(got) != "1" {
		t.Errorf("got %q", got)
	}
}
