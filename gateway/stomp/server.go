// Package stomp is the STOMP 1.0, 1.1 and 1.2 front end. It turns frames into
// calls on a semantics.Session, and the session's events into frames.
package stomp

import (
	"cmp"
	"log/slog"
	"net"

	"jmsgate/gateway/auth"
	"jmsgate/gateway/dialect"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/semantics"
)

// Options configure a Server.
type Options struct {
	// Version is the gateway's own, for the server header.
	Version string
	// ID tells this gateway from any other. It begins the session header.
	ID string
	// Gate checks logins. Nil accepts all.
	Gate *auth.Gate
	Log  *slog.Logger
}

// Server serves STOMP connections.
type Server struct {
	broker      *semantics.Broker
	version, id string
	gate        *auth.Gate
	clients     *inbound.Server
}

// NewServer returns a server for the broker.
func NewServer(broker *semantics.Broker, options Options) *Server {
	log := cmp.Or(options.Log, slog.Default())
	return &Server{
		broker: broker, version: cmp.Or(options.Version, "dev"), id: options.ID, gate: options.Gate,
		clients: inbound.NewServer(inbound.STOMP, broker.Limits().Memory, log),
	}
}

// Serve accepts connections until Shutdown, which closes the listener.
func (s *Server) Serve(listener net.Listener, spoken *dialect.Dialect) error {
	return s.clients.Serve(listener, s.speaking(spoken))
}

// ServeConn serves one connection until it ends, and closes it.
func (s *Server) ServeConn(socket net.Conn, spoken *dialect.Dialect) {
	s.clients.ServeConn(socket, s.speaking(spoken))
}

func (s *Server) speaking(spoken *dialect.Dialect) func(*inbound.Conn) {
	return func(conn *inbound.Conn) { newConnection(s, conn, spoken).serve() }
}

// Shutdown stops reading, confirms what has been read, and returns
// once all connections are closed.
func (s *Server) Shutdown() { s.clients.Shutdown() }
