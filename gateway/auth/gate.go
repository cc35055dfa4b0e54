package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"sync/atomic"

	"jmsgate/semantics"
)

// Attempt is what a client offers in order to log in.
type Attempt struct {
	// Login and Password are empty if the client gave none.
	Login, Password string
	// TLS is nil on a listener without it.
	TLS *tls.ConnectionState
	// Address and Protocol are as in semantics.Identity.
	Address, Protocol string
}

// Gate is where the clients of every protocol log in. A nil Gate, like one
// with no users, lets everyone in as no one.
type Gate struct {
	users    atomic.Pointer[Users]
	throttle *throttle
	log      *slog.Logger
}

// NewGate returns a gate with no users, which logs each refusal.
func NewGate(log *slog.Logger) *Gate {
	return &Gate{throttle: newThrottle(), log: cmp.Or(log, slog.Default())}
}

// SetUsers applies to the logins that follow.
func (g *Gate) SetUsers(users *Users) { g.users.Store(users) }

func (g *Gate) current() *Users {
	if g == nil {
		return nil
	}
	if users := g.users.Load(); users != nil && len(users.accounts) > 0 {
		return users
	}
	return nil
}

// LogIn returns who the client is, or else ErrRefused, ErrTooOften or the error of ctx.
// After failures from the client's address, it first waits.
func (g *Gate) LogIn(ctx context.Context, a Attempt) (semantics.Identity, error) {
	who := semantics.Identity{Address: a.Address, Protocol: a.Protocol}
	users := g.current()
	if users == nil {
		return who, nil
	}
	if who.User = users.certified(a); who.User != "" {
		return who, nil
	}
	if a.Login == "" { // health checks come this way, and a browser before it asks for the password
		return who, ErrRefused
	}
	err := g.throttle.try(ctx, a.Address, a.Login, func() error { return users.Authenticate(a.Login, a.Password) })
	if err != nil {
		g.log.Warn("refused a login", "client", a.Address, "protocol", a.Protocol, "user", users.forLog(a.Login), "cause", err)
		return who, err
	}
	who.User = a.Login
	return who, nil
}

// LogInHTTP is LogIn by basic authentication or a client certificate.
func (g *Gate) LogInHTTP(r *http.Request) (semantics.Identity, error) {
	a := Attempt{TLS: r.TLS, Address: r.RemoteAddr, Protocol: "http"}
	if r.TLS != nil {
		a.Protocol = "https"
	}
	a.Login, a.Password, _ = r.BasicAuth()
	return g.LogIn(r.Context(), a)
}

// Certifies reports whether an attempt's client certificate is that of a user.
func (g *Gate) Certifies(a Attempt) bool {
	users := g.current()
	return users != nil && users.certified(a) != ""
}
