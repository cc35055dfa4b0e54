//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"

	"jmsgate/gateway/config"
	"jmsgate/gateway/websocket"
	"jmsgate/integration/internal/peer"
)

// relay is the least that a STOMP server can do: it turns each SEND into a
// MESSAGE, and confirms at once. It stores nothing and ignores acknowledgements.
type relay struct {
	mu          sync.Mutex
	subscribers map[string][]net.Conn // by destination; a slice is replaced, never changed
	turn        int
}

var relayBroker = peer.Broker{Name: "relay", Launch: launchRelay}

func launchRelay(_ context.Context, n *peer.Node) error {
	secure, err := config.ServerTLS(n.CertFile, n.KeyFile, "")
	if err != nil {
		return err
	}
	r := &relay{subscribers: map[string][]net.Conn{}}
	for _, scheme := range n.Schemes {
		listener, err := net.Listen("tcp", n.Address(scheme))
		if err != nil {
			return err
		}
		n.OnStop(listener.Close)
		if scheme == peer.TLS {
			listener = tls.NewListener(listener, secure)
		}
		go func() {
			for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
				go r.serve(socket, scheme)
			}
		}()
	}
	return nil
}

func (r *relay) serve(socket net.Conn, scheme string) {
	if scheme == peer.WebSocket {
		upgraded, err := websocket.Accept(socket, websocket.Origins{})
		if err != nil {
			_ = socket.Close() // the client reports the failure
			return
		}
		socket = &oneWriter{Conn: upgraded}
	}
	(&relayConn{relay: r, socket: socket}).serve()
}

// oneWriter lets goroutines share a connection that is made for one.
type oneWriter struct {
	net.Conn
	mu sync.Mutex
}

func (w *oneWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Conn.Write(p)
}

func (r *relay) subscribe(destination string, socket net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers[destination] = append(slices.Clone(r.subscribers[destination]), socket)
}

func (r *relay) unsubscribe(socket net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for destination, sockets := range r.subscribers {
		r.subscribers[destination] = slices.DeleteFunc(slices.Clone(sockets), func(s net.Conn) bool { return s == socket })
	}
}

// audience is all the subscribers of a topic, or those of a queue in turn.
func (r *relay) audience(destination []byte, topic bool) []net.Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	sockets := r.subscribers[string(destination)]
	if topic || len(sockets) == 0 {
		return sockets
	}
	r.turn++
	return sockets[r.turn%len(sockets):][:1]
}
