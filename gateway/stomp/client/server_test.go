package client_test

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"jmsgate/gateway/stomp/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// server is the far end of a connection, played by the test in raw bytes.
type server struct {
	t      *testing.T
	socket net.Conn
	input  *bufio.Reader
}

func newServer(t *testing.T, socket net.Conn) *server {
	t.Cleanup(func() { _ = socket.Close() })
	return &server{t: t, socket: socket, input: bufio.NewReader(socket)}
}

// take returns the next frame, without its NUL and the LF after it.
func (s *server) take() string {
	text, err := s.input.ReadString(0)
	if err == nil {
		_, err = s.input.Discard(1)
	}
	if err != nil {
		s.t.Errorf("reading a frame: %v", err)
	}
	return strings.TrimSuffix(text, "\x00")
}

func (s *server) expect(want string) {
	if got := s.take(); got != want {
		s.t.Errorf("the client sent %q, want %q", got, want)
	}
}

func (s *server) say(text string) {
	if _, err := io.WriteString(s.socket, text); err != nil {
		s.t.Errorf("writing %q: %v", text, err)
	}
}

// play runs the server's side beside the test, which waits for it at its end.
func (s *server) play(script func()) {
	done := make(chan struct{})
	s.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		script()
	}()
}

func handshake(t *testing.T, options client.Options, reply string) (*client.Conn, *server, error) {
	near, far := net.Pipe()
	s := newServer(t, far)
	s.play(func() {
		s.take()
		s.say(reply)
	})
	conn, err := client.Connect(t.Context(), near, options)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close() })
	}
	return conn, s, err
}

func connect(t *testing.T, options client.Options, connectedHeaders string) (*client.Conn, *server) {
	t.Helper()
	conn, s, err := handshake(t, options, "CONNECTED\n"+connectedHeaders+"\n\x00")
	if err != nil {
		t.Fatal(err)
	}
	return conn, s
}
