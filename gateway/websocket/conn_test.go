package websocket

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const handshake = "GET /any/path HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
	"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"

// The first bytes of frames.
const (
	text, textBegins, textEnds = 0x81, 0x01, 0x80
	closing, ping, pong        = 0x88, 0x89, 0x8a
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// masked is a client's frame of at most 125 bytes.
func masked(kind byte, payload string) []byte {
	out := []byte{kind, 0x80 | byte(len(payload)), 1, 2, 3, 4}
	for i := range len(payload) {
		out = append(out, payload[i]^byte(1+i%4))
	}
	return out
}

// rawClient writes and reads frames by hand.
type rawClient struct {
	t *testing.T
	*net.TCPConn
	input *bufio.Reader
}

func (c rawClient) send(frames ...[]byte) {
	_, err := c.Write(slices.Concat(frames...))
	check(c.t, err)
}

func (c rawClient) expect(kind byte, payload string) {
	c.t.Helper()
	want := append([]byte{kind, byte(len(payload))}, payload...)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c.input, got); err != nil || !bytes.Equal(got, want) {
		c.t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

// open sends the early frames together with the handshake.
func open(t *testing.T, early ...[]byte) (rawClient, *Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	far, err := listener.Accept()
	check(t, err)
	client := rawClient{t, near.(*net.TCPConn), bufio.NewReader(near)}
	client.send([]byte(handshake), slices.Concat(early...))
	server, err := Accept(far, Origins{})
	check(t, err)
	t.Cleanup(func() {
		near.Close()
		server.Close()
	})
	answer, err := http.ReadResponse(client.input, nil)
	if err != nil || answer.Header.Get("Sec-WebSocket-Accept") != "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" { // RFC 6455, 1.3
		t.Fatalf("got %+v, %v", answer, err)
	}
	return client, server
}

func expectStream(t *testing.T, c *Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c, got); err != nil || string(got) != want {
		t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

func TestMessagesAndFragmentsAreOneStream(t *testing.T) {
	client, server := open(t, masked(text, "ea"), masked(text, ""), masked(text, "rly"))
	client.send(masked(textBegins, " and "), masked(ping, "hello"), masked(textEnds, "late"))
	expectStream(t, server, "early and late")
	client.expect(pong, "hello")
}

func TestADeadlineAtAnyByteEndsOnlyThatRead(t *testing.T) {
	client, server := open(t)
	whole := masked(text, "abc")
	for cut := range whole {
		client.send(whole[:cut])
		check(t, server.SetReadDeadline(time.Now().Add(5*time.Millisecond)))
		if got, err := io.ReadAll(server); len(got) > 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("after %d bytes: got %q, %v", cut, got, err)
		}
		check(t, server.SetReadDeadline(time.Time{}))
		_, err := server.Write([]byte("\n"))
		check(t, err)
		client.expect(text, "\n")
		client.send(whole[cut:])
		expectStream(t, server, "abc")
	}
}

func TestEachDirectionEndsByItself(t *testing.T) {
	client, server := open(t, masked(text, "last"))
	check(t, client.CloseWrite())
	if got, err := io.ReadAll(server); string(got) != "last" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	server.Queue([]byte("answer"))
	check(t, server.CloseWrite())
	client.expect(text, "answer")
	client.expect(closing, "\x03\xe8")

	client, server = open(t)
	server.GoAway()
	check(t, server.CloseWrite())
	client.expect(closing, "\x03\xe9")
	client.send(masked(text, "crossed"), masked(closing, "\x03\xe9"))
	if got, err := io.ReadAll(server); string(got) != "crossed" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	if rest, err := io.ReadAll(client.input); len(rest) > 0 || err != nil {
		t.Errorf("after the close frame came %q, %v", rest, err)
	}
}

func TestWhatPrecedesACloseFrameOrAMistakeIsRead(t *testing.T) {
	client, server := open(t, masked(text, "kept"), masked(closing, "\x03\xe8"))
	if got, err := io.ReadAll(server); string(got) != "kept" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	client.expect(closing, "\x03\xe8")

	_, server = open(t, masked(text, "kept"), []byte("SEND\n\nnot framed\x00"))
	if got, err := io.ReadAll(server); string(got) != "kept" || !errors.Is(err, ErrProtocol) {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestPingsAreReadWhileAWriteIsBlocked(t *testing.T) {
	client, server := open(t)
	blocked := make(chan error)
	go func() {
		server.Queue(make([]byte, 64<<20))
		blocked <- server.Flush()
	}()
	_, err := client.input.Peek(1)
	check(t, err)
	client.send(bytes.Repeat(masked(ping, "p"), 10*maxUnsentPongs), masked(text, "still read"))
	expectStream(t, server, "still read")
	check(t, server.Close())
	if <-blocked == nil {
		t.Error("the write succeeded, and nothing had read it")
	}
}

// script is a socket with fixed input, which it gives in steps.
type script struct {
	net.Conn
	input io.Reader
	step  int
}

func (s script) Read(p []byte) (int, error)     { return s.input.Read(p[:min(len(p), s.step)]) }
func (script) Write(p []byte) (int, error)      { return len(p), nil }
func (script) SetWriteDeadline(time.Time) error { return nil }
func (script) LocalAddr() net.Addr              { return nil }
func (script) Close() error                     { return nil }

func FuzzInputDoesNotDependOnItsSteps(f *testing.F) {
	f.Add(handshake+string(slices.Concat(masked(textBegins, "a"), masked(ping, "b"), masked(textEnds, "c"), masked(closing, ""))), uint8(0))
	f.Add(handshake+"\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00"+strings.Repeat("x", 3*stepBytes), uint8(9))
	f.Add("CONNECT\n\n\x00", uint8(3))
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		read := func(step int) (stream []byte, failed bool) {
			c, err := Accept(script{input: strings.NewReader(input), step: step}, Origins{})
			if err == nil {
				defer c.Close()
				stream, err = io.ReadAll(c)
			}
			return stream, err != nil
		}
		want, wantFailure := read(len(input) + 1)
		if got, failed := read(int(step) + 1); !bytes.Equal(got, want) || failed != wantFailure {
			t.Errorf("in steps: %q, %t; at once: %q, %t", got, failed, want, wantFailure)
		}
	})
}
