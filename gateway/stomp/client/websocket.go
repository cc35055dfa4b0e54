package client

import (
	"context"
	"net"
	"net/url"

	"jmsgate/gateway/websocket"
)

func isWebSocket(target *url.URL) bool { return target.Scheme == "ws" || target.Scheme == "wss" }

// upgrade closes the socket if the handshake fails.
func upgrade(ctx context.Context, socket net.Conn, target url.URL) (net.Conn, error) {
	target.User = nil // the login is for CONNECT
	var upgraded net.Conn
	err := interruptible(ctx, socket.SetDeadline, func() (err error) {
		upgraded, err = websocket.Dial(socket, target.String())
		return err
	})
	if err != nil {
		_ = socket.Close() // the handshake's error is the one that explains
		return nil, err
	}
	return upgraded, nil
}
