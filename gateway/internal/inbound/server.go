// Package inbound has what the front ends share below their protocols: accepting
// clients, handshakes, interrupting a read, emptying an outbox, closing without loss, and shutdown.
package inbound

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"jmsgate/semantics"
)

const (
	// acceptPause follows a failed Accept, such as when file descriptors have run out.
	acceptPause = 100 * time.Millisecond
	// shutdownGrace is how long clients get to read their last frames.
	shutdownGrace = 2 * time.Second
)

// Server keeps the listeners and connections of one front end.
type Server struct {
	speaks Protocol
	log    *slog.Logger
	intake intake
	// running ends with Shutdown.
	running context.Context
	stop    context.CancelCauseFunc

	mu          sync.Mutex
	listeners   []net.Listener
	connections map[*Conn]struct{}
	serving     sync.WaitGroup
}

// NewServer takes the broker's memory limit, of which frames that are being read get a share.
func NewServer(speaks Protocol, memory int64, log *slog.Logger) *Server {
	running, stop := context.WithCancelCause(context.Background())
	return &Server{
		running: running, stop: stop,
		speaks: speaks, log: log, connections: map[*Conn]struct{}{},
		intake: intake{limit: int(memory / 8), moved: make(chan struct{})},
	}
}

// Serve runs serve in a goroutine for each client, until Shutdown closes the
// listener. The clients of a [Layered] listener first make its handshakes.
func (s *Server) Serve(listener net.Listener, serve func(*Conn)) error {
	s.mu.Lock()
	s.listeners = append(s.listeners, listener)
	stopped := s.running.Err() != nil
	s.mu.Unlock()
	if stopped {
		return listener.Close()
	}
	layered, _ := listener.(Layered)
	for {
		switch socket, err := listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			s.log.Error("cannot accept a connection", "cause", err)
			time.Sleep(acceptPause)
		default:
			limitUnsent(socket)
			go s.ServeConn(socket, serve, layered.Layers...)
		}
	}
}

// ServeConn runs serve on one connection, and then closes it.
func (s *Server) ServeConn(socket net.Conn, serve func(*Conn), layers ...Layer) {
	c := &Conn{server: s, raw: socket, socket: socket}
	if !s.add(c) {
		c.Close()
		return
	}
	defer s.remove(c)
	if c.shakeHands(layers) {
		serve(c)
	}
}

func (s *Server) add(c *Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	running := s.running.Err() == nil
	if running {
		s.connections[c] = struct{}{}
		s.serving.Add(1)
	}
	return running
}

func (s *Server) remove(c *Conn) {
	defer s.serving.Done()
	c.Hold(0)
	c.Close()
	_ = c.socket.Close() // frees what the layers hold
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c)
}

// Shutdown closes the listeners, interrupts each connection, and returns once all have been served.
func (s *Server) Shutdown() {
	s.mu.Lock()
	s.stop(semantics.ErrShutdown)
	for _, listener := range s.listeners {
		_ = listener.Close() // Serve ends either way
	}
	s.mu.Unlock()
	s.forEachConnection((*Conn).Interrupt)
	defer time.AfterFunc(shutdownGrace, func() { s.forEachConnection((*Conn).Close) }).Stop()
	s.serving.Wait()
}

func (s *Server) forEachConnection(do func(*Conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.connections {
		do(c)
	}
}
