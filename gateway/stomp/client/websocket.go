package client

import (
	"context"
	"net"
	"net/url"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/gateway/websocket"
)

func isWebSocket(target *url.URL) bool { return target.Scheme == "ws" || target.Scheme == "wss" }

// upgrade closes the socket if the handshake fails.
func upgrade(ctx context.Context, socket net.Conn, target url.URL) (net.Conn, error) {
	target.User = nil // the login is for CONNECT
	var upgraded framePerMessage
	err := interruptible(ctx, socket.SetDeadline, func() (err error) {
		upgraded.Conn, err = websocket.Dial(socket, target.String())
		return err
	})
	if err != nil {
		_ = socket.Close() // the handshake's error is the one that explains
		return nil, err
	}
	return upgraded, nil
}

// framePerMessage sends each frame as a message of its own, which some servers need.
type framePerMessage struct{ *websocket.Conn }

func (c framePerMessage) Write(frames []byte) (int, error) {
	for one := range frame.Split(frames) {
		c.Queue(one)
	}
	if err := c.Flush(); err != nil {
		return 0, err
	}
	return len(frames), nil
}
