// Package amqp is the AMQP 1.0 front end, which follows the JMS mapping of Apache Qpid JMS.
// It turns frames into calls on a semantics.Session, and the session's events into frames.
//
// One semantics.Session serves a whole connection, so what AMQP calls a session is a channel here.
package amqp

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net"
	"time"

	"jmsgate/gateway/auth"
	"jmsgate/gateway/dialect"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/semantics"
)

const defaultIdleTimeout = 60 * time.Second

// Options configure a Server.
type Options struct {
	// Version is the gateway's own, for the properties of a connection.
	Version string
	// ContainerID names this gateway to its clients. The default is a random one.
	ContainerID string
	// Gate checks logins. Nil accepts all.
	Gate *auth.Gate
	// IdleTimeout is how long a client may be silent, by default 60 s. It is asked for a frame in half that time.
	IdleTimeout time.Duration
	Log         *slog.Logger
}

// Server serves AMQP 1.0 connections.
type Server struct {
	broker  *semantics.Broker
	options Options
	clients *inbound.Server
}

// NewServer returns a server for the broker.
func NewServer(broker *semantics.Broker, options Options) *Server {
	options.Version = cmp.Or(options.Version, "dev")
	options.ContainerID = cmp.Or(options.ContainerID, "jmsgate-"+rand.Text())
	options.IdleTimeout = cmp.Or(options.IdleTimeout, defaultIdleTimeout)
	options.Log = cmp.Or(options.Log, slog.Default())
	return &Server{
		broker: broker, options: options,
		clients: inbound.NewServer(inbound.AMQP, broker.Limits().Memory, options.Log),
	}
}

// Serve accepts connections until Shutdown, which closes the listener.
func (s *Server) Serve(listener net.Listener, spoken *dialect.Dialect) error {
	return s.clients.Serve(listener, func(conn *inbound.Conn) { newConnection(s, conn, spoken).serve() })
}

// Shutdown stops reading, confirms what has been read, tells each client, and
// returns once all connections are closed.
func (s *Server) Shutdown() { s.clients.Shutdown() }
