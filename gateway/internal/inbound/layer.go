package inbound

import (
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"jmsgate/gateway/websocket"
)

// handshakeTimeout is for all of a connection's layers together.
const handshakeTimeout = 10 * time.Second

// Layer is a protocol between TCP and a front end's own.
type Layer struct {
	Protocol Protocol
	// Accept makes the handshake, and returns the stream inside.
	Accept func(net.Conn) (net.Conn, error)
}

// Layered is a listener with layers, the outermost first.
type Layered struct {
	net.Listener
	Layers []Layer
}

// WebSocketLayer is the server's side of WebSocket.
func WebSocketLayer(origins websocket.Origins) Layer {
	return Layer{WebSocket, func(socket net.Conn) (net.Conn, error) { return websocket.Accept(socket, origins) }}
}

func (c *Conn) shakeHands(layers []Layer) bool {
	if len(layers) == 0 {
		return true
	}
	deadline := time.Now().Add(handshakeTimeout)
	c.SetReadDeadline(deadline)
	_ = c.raw.SetWriteDeadline(deadline)
	for _, layer := range layers {
		outer := &recorder{Conn: c.socket}
		inner, err := layer.Accept(outer)
		if err != nil {
			if !time.Now().Before(deadline) {
				err = fmt.Errorf("not finished within %s", handshakeTimeout)
			}
			c.refuse(layer.Protocol, outer.greeting, err)
			return false
		}
		c.socket, c.inWebSocket = inner, layer.Protocol == WebSocket
		if secured, is := inner.(tlsConn); is {
			c.secured = new(secured.ConnectionState())
		}
	}
	return c.raw.SetWriteDeadline(time.Time{}) == nil
}

func (c *Conn) refuse(layer Protocol, greeting []byte, cause error) {
	// A port check, or a browser's spare connection, says nothing and should not fill the log.
	if len(greeting) == 0 || c.isInterrupted() {
		return
	}
	if errors.Is(cause, io.EOF) && layer == TLS {
		cause = errors.New("the client left; it may not trust the certificate")
	}
	if c.checkGreeting(layer, greeting); !c.misdirected {
		c.warn(fmt.Sprintf("a %s handshake failed", layer), "cause", cause)
	}
	c.BeginClosing()
	c.EndOutput()
	c.DiscardInput()
}

// recorder keeps the first bytes that a layer reads.
type recorder struct {
	net.Conn
	greeting []byte
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.Conn.Read(p)
	r.greeting = append(r.greeting, p[:min(n, greetingBytes-len(r.greeting))]...)
	return n, err
}

func (r *recorder) CloseWrite() error { return closeWrite(r.Conn) }
