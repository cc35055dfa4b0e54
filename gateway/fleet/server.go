package fleet

import (
	"context"
	"crypto/tls"
	"errors"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

const (
	pathHello  = "/hello"
	pathProof  = "/proof"
	pathBeat   = "/beat"
	pathAsk    = "/ask"
	pathAttach = "/attach"
	pathAdmin  = "/admin"

	maxStreams  = 1 << 20
	orderWindow = 256 << 10
	// orderFrame is small, since the caller keeps a buffer of this size for each stream.
	orderFrame = 16 << 10
	// strangerPatience is how long a connection may last without becoming a member's.
	strangerPatience = 2 * semantics.Silence
)

var (
	errStarting = errors.New("it is still starting")
	errStranger = errors.New("the caller has not shown that it knows fleet.secret")
)

func (l *Links) newServer() *http.Server {
	mux := http.NewServeMux()
	mux.Handle("POST "+pathHello, l.refusing(l.serveHello))
	mux.Handle("POST "+pathProof, l.refusing(l.serveProof))
	mux.Handle("POST "+pathBeat, l.forMembers(func(http.ResponseWriter, *http.Request) error { return nil }))
	mux.Handle("POST "+pathAsk, l.forMembers(l.serveAsk))
	mux.Handle("POST "+pathAttach, l.forMembers(l.serveAttach))
	mux.Handle(pathAdmin+"/", http.StripPrefix(pathAdmin, l.forMembers(l.serveAdmin)))
	return &http.Server{
		Handler:     mux,
		TLSConfig:   l.options.TLS.Clone(),
		Protocols:   l.protocols(),
		ConnContext: withCaller,
		ErrorLog:    log.New(l.refused, "", 0),
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams:          maxStreams,
			MaxReceiveBufferPerConnection: connectionWindow,
			MaxReceiveBufferPerStream:     orderWindow,
			MaxReadFrameSize:              orderFrame,
		},
	}
}

func (l *Links) accept(listener net.Listener) {
	defer listener.Close()
	var err error
	if l.options.TLS != nil {
		err = l.server.ServeTLS(listener, "", "")
	} else {
		err = l.server.Serve(listener)
	}
	if !errors.Is(err, http.ErrServerClosed) {
		l.options.Log.Error("fleet.listen has stopped accepting other gateways", "error", err)
	}
}

// caller is the other end of an accepted connection.
type caller struct {
	hangUp   func()
	deadline *time.Timer
	greeting atomic.Pointer[greeting]
	proven   atomic.Pointer[identity]

	admission sync.Once
	refusal   error
}

type callerKey struct{}

func withCaller(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn() // closing it does not wait for the other side
	}
	c := &caller{hangUp: func() { conn.Close() }}
	c.deadline = time.AfterFunc(strangerPatience, c.hangUp)
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(r *http.Request) *caller { return r.Context().Value(callerKey{}).(*caller) }

// admit ties a member's connection to the link that leads back to it. When either ends, both
// members see it, and so they agree on which calls and streams have failed.
func (l *Links) admit(c *caller) error {
	who := c.proven.Load()
	if who == nil {
		return errStranger
	}
	c.admission.Do(func() {
		var back *link
		if back, c.refusal = l.peerAt(who.Address).callBack(who.Incarnation); c.refusal == nil {
			c.deadline.Stop()
			context.AfterFunc(back.ctx, c.hangUp)
		}
	})
	return c.refusal
}

// handler fails only before it has written anything.
type handler func(http.ResponseWriter, *http.Request) error

func (l *Links) forMembers(serve handler) http.Handler {
	return l.refusing(func(w http.ResponseWriter, r *http.Request) error {
		if err := l.admit(callerOf(r)); err != nil {
			return err
		}
		return serve(w, r)
	})
}

func (l *Links) refusing(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if err == nil {
			return
		}
		http.Error(w, err.Error(), http.StatusForbidden)
		if !errors.Is(err, errStarting) && r.Context().Err() == nil {
			l.refused.warn("from", r.RemoteAddr, "error", err)
		}
	})
}
