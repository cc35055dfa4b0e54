//go:build linux

package main

import (
	"context"
	"net"
	"slices"
	"sync"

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
	listener, err := net.Listen("tcp", n.Address(peer.STOMP))
	if err != nil {
		return err
	}
	n.OnStop(listener.Close)
	go serveRelay(listener)
	return nil
}

func serveRelay(listener net.Listener) {
	r := &relay{subscribers: map[string][]net.Conn{}}
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		go (&relayConn{relay: r, socket: socket}).serve()
	}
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
