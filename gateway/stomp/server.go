// Package stomp is the STOMP 1.0, 1.1 and 1.2 front end. It turns frames into
// calls on a semantics.Session, and the session's events into frames.
package stomp

import (
	"cmp"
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

// Options configure a Server.
type Options struct {
	// Version is the gateway's own, for the server header.
	Version string
	// Authenticate refuses a login with an error, which the client is told. Nil accepts all.
	Authenticate func(login, password string) error
	Log          *slog.Logger
}

// Server serves STOMP connections.
type Server struct {
	broker       *semantics.Broker
	banner       string
	authenticate func(login, password string) error
	log          *slog.Logger

	intake intake

	mu          sync.Mutex
	stopped     bool
	listeners   []net.Listener
	connections map[*connection]struct{}
	serving     sync.WaitGroup
}

// NewServer returns a server for the broker.
func NewServer(broker *semantics.Broker, options Options) *Server {
	return &Server{
		broker: broker, authenticate: options.Authenticate,
		// Some clients offer durable subscriptions only to a server whose name they know.
		banner:      "jmsgate/" + cmp.Or(options.Version, "dev") + " (ActiveMQ compatible)",
		log:         cmp.Or(options.Log, slog.Default()),
		intake:      intake{limit: int(broker.Limits().Memory / 8), moved: make(chan struct{})},
		connections: map[*connection]struct{}{},
	}
}

// Serve accepts connections until Shutdown, which closes the listener.
func (s *Server) Serve(listener net.Listener) error {
	s.mu.Lock()
	s.listeners = append(s.listeners, listener)
	stopped := s.stopped
	s.mu.Unlock()
	if stopped {
		return listener.Close()
	}
	for {
		switch socket, err := listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			s.log.Error("cannot accept a connection", "cause", err)
			time.Sleep(acceptPause)
		default:
			limitUnsent(socket)
			go s.ServeConn(socket)
		}
	}
}

// ServeConn serves one connection until it ends, and closes it.
func (s *Server) ServeConn(socket net.Conn) {
	c := newConnection(s, socket)
	defer c.closeSocket()
	s.mu.Lock()
	if s.stopped {
		s.mu.Unlock()
		return
	}
	s.connections[c] = struct{}{}
	s.serving.Add(1)
	s.mu.Unlock()
	defer s.serving.Done()

	c.serve()

	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c)
}

// Shutdown stops reading, confirms what has been read, tells each client, and
// returns once all connections are closed.
func (s *Server) Shutdown() {
	s.mu.Lock()
	s.stopped = true
	for _, listener := range s.listeners {
		_ = listener.Close() // Serve ends either way
	}
	s.mu.Unlock()
	s.forEachConnection((*connection).interrupt)
	defer time.AfterFunc(shutdownGrace, func() { s.forEachConnection((*connection).closeSocket) }).Stop()
	s.serving.Wait()
}

func (s *Server) forEachConnection(do func(*connection)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.connections {
		do(c)
	}
}
