package inbound

import (
	"errors"
	"log/slog"

	"jmsgate/gateway/auth"
	"jmsgate/semantics"
)

// Attempt is a login by this client.
func (c *Conn) Attempt(login, password string) auth.Attempt {
	return auth.Attempt{Login: login, Password: password, TLS: c.secured, Address: c.raw.RemoteAddr().String(), Protocol: c.scheme()}
}

// LogIn finds out who the client is. It may wait, but not past Shutdown.
func (c *Conn) LogIn(gate *auth.Gate, login, password string) (err error) {
	c.identity, err = gate.LogIn(c.server.running, c.Attempt(login, password))
	// The gate logs a login that it refuses, and a health check, which has none, should not fill the log.
	healthCheck := c.server.speaks == STOMP && (c.secured == nil || len(c.secured.PeerCertificates) == 0)
	c.refused = err != nil && (login != "" || healthCheck)
	return err
}

// Identity is valid after LogIn.
func (c *Conn) Identity() *semantics.Identity { return &c.identity }

func (c *Conn) scheme() string {
	plain, secure := "stomp", "stomp+tls"
	if c.server.speaks == AMQP {
		plain, secure = "amqp", "amqps"
	} else if c.inWebSocket {
		plain, secure = "ws", "wss"
	}
	if c.secured != nil {
		return secure
	}
	return plain
}

// Log names the client and, if it has one, its user.
func (c *Conn) Log() *slog.Logger {
	log := c.server.log.With("client", c.raw.RemoteAddr().String())
	if c.identity.User != "" {
		log = log.With("user", c.identity.User)
	}
	return log
}

// LogEnd logs why a connection was closed, unless that is no news.
func (c *Conn) LogEnd(cause error, details ...any) {
	if cause != nil && !errors.Is(cause, ErrLost) && !c.misdirected && !c.refused && !errors.Is(cause, semantics.ErrShutdown) {
		c.Log().With(details...).Warn("closed a connection with an error", "cause", cause)
	}
}
