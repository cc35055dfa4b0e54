package websocket

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"

	"github.com/coder/websocket"
)

const (
	// maxHandshakeBytes has room for a browser's cookies.
	maxHandshakeBytes = 64 << 10
	// keptBytes is the size of the library's buffers. They only lead to ours, and save no system calls.
	keptBytes = 128
)

// Accept answers a client's handshake, on any path. The caller bounds its time.
func Accept(socket net.Conn, origins Origins) (*Conn, error) {
	head := bufio.NewReaderSize(io.LimitReader(socket, maxHandshakeBytes), 512)
	c := newConn(socket)
	answer := &response{conn: c, Response: http.Response{ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}}}
	framer, err := answer.upgrade(head, origins)
	if sendErr := answer.send(); err != nil || sendErr != nil {
		return nil, errors.Join(err, sendErr)
	}
	c.start(framer, unread(head))
	return c, nil
}

// requestBegins matches any start of an HTTP request.
var requestBegins = regexp.MustCompile(`^[A-Z]+( |$)`)

// readRequest does not wait for the end of a line that a binary protocol will never send.
func readRequest(head *bufio.Reader) (*http.Request, error) {
	if _, err := head.Peek(1); err != nil {
		return nil, err
	}
	if !requestBegins.Match(unread(head)) {
		return nil, errors.New("not HTTP")
	}
	return http.ReadRequest(head)
}

func unread(r *bufio.Reader) []byte {
	rest, _ := r.Peek(r.Buffered()) // cannot fail
	return rest
}

// response stands in for an HTTP server, which one request does not need.
type response struct {
	http.Response
	conn *Conn
	text bytes.Buffer
}

func (r *response) upgrade(head *bufio.Reader, origins Origins) (*websocket.Conn, error) {
	request, err := readRequest(head)
	if _, broken := errors.AsType[net.Error](err); broken {
		return nil, err
	}
	if err != nil { // which quotes the input, and that may hold a password
		return nil, r.refuse(http.StatusBadRequest, fmt.Errorf("expected an HTTP request of at most %d KiB", maxHandshakeBytes>>10))
	}
	if request.Header.Get("Upgrade") == "" {
		return nil, r.refuse(http.StatusUpgradeRequired,
			errors.New("this port serves STOMP over WebSocket, and neither plain HTTP nor SockJS; connect with a ws:// or wss:// URL"))
	}
	if err := origins.admit(request, r.conn.LocalAddr()); err != nil {
		return nil, r.refuse(http.StatusForbidden, err)
	}
	return websocket.Accept(r, request, &websocket.AcceptOptions{
		Subprotocols: subprotocols, OnPingReceived: r.conn.out.admitPing,
		InsecureSkipVerify: true, // of the origin, which has had a stricter check
	})
}

func (r *response) refuse(status int, cause error) error {
	http.Error(r, cause.Error(), status)
	return cause
}

func (r *response) Header() http.Header         { return r.Response.Header }
func (r *response) WriteHeader(status int)      { r.StatusCode = status }
func (r *response) Write(p []byte) (int, error) { return r.text.Write(p) }

func (r *response) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w := wire{r.conn}
	w.in.ahead = bufio.NewReaderSize(w, keptBytes)
	return w, bufio.NewReadWriter(w.in.ahead, bufio.NewWriterSize(w, keptBytes)), nil
}

func (r *response) send() error {
	if r.StatusCode == 0 {
		return nil
	}
	// Some clients look for these names only as the standard spells them.
	for _, name := range []string{"Sec-WebSocket-Accept", "Sec-WebSocket-Protocol"} {
		if values := r.Header().Values(name); values != nil {
			r.Header().Del(name)
			r.Header()[name] = values
		}
	}
	if r.StatusCode != http.StatusSwitchingProtocols {
		r.Body, r.ContentLength, r.Close = io.NopCloser(&r.text), int64(r.text.Len()), true
	}
	_ = r.Response.Write(wire{r.conn}) // into memory
	return r.conn.Flush()
}
