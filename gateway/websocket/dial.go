package websocket

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
)

// Dial makes a client's handshake for a URL on an open socket. The caller bounds its time.
func Dial(socket net.Conn, target string) (*Conn, error) {
	c := newConn(socket)
	asking := exchange{c, bufio.NewReader(io.LimitReader(socket, maxHandshakeBytes))}
	framer, _, err := websocket.Dial(context.Background(), target, &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: asking}, Subprotocols: subprotocols, OnPingReceived: c.out.admitPing,
	})
	if failed, is := errors.AsType[*url.Error](err); is {
		return nil, failed.Err // without the URL, whose query may hold a token
	} else if err != nil {
		return nil, err
	}
	c.start(framer, unread(asking.head))
	return c, nil
}

// exchange is the one HTTP request of a connection.
type exchange struct {
	conn *Conn
	head *bufio.Reader
}

func (e exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Write(e.conn.Conn); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(e.head, request)
	if err != nil {
		return nil, fmt.Errorf("no WebSocket handshake; is that a ws:// listener? %w", err)
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		return nil, fmt.Errorf("the server refused the WebSocket handshake with HTTP status %.100s", response.Status)
	}
	response.Body = wire{e.conn}
	return response, nil
}
