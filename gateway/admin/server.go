// Package admin is the HTTP listener: the API, the console, the metrics and the health
// checks. It translates and asks for rights; all that happens to messages is in semantics.
package admin

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/admin/console"
	"jmsgate/gateway/auth"
	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
)

const (
	headerTimeout = 10 * time.Second
	// stallTimeout bounds each read and write, and not a whole export or restore.
	stallTimeout = time.Minute
	// farewellTimeout is for work that a stop has ended to say what it did.
	farewellTimeout = time.Second
	maxHeaderBytes  = 256 << 10
)

// Options are what a Server needs beside its broker.
type Options struct {
	Version  string
	Gate     *auth.Gate
	Bridges  *bridge.Set
	Backends []string
	// Fleet is nil unless the gateway is one of several.
	Fleet Fleet
	Log   *slog.Logger
}

// Server serves any number of listeners.
type Server struct {
	Options
	broker     *semantics.Broker
	glances    glances
	largeSends *semaphore.Weighted

	running context.Context
	stop    context.CancelFunc
	// answering is read-locked by each request, so that a stop can wait for them.
	answering sync.RWMutex
}

// NewServer returns a server that has no listener yet.
func NewServer(broker *semantics.Broker, options Options) *Server {
	s := &Server{Options: options, broker: broker, largeSends: semaphore.NewWeighted(largeSendsAtOnce)}
	s.running, s.stop = context.WithCancel(context.Background())
	return s
}

// Serve returns nil after Shutdown, once the listener is closed. The hosts are
// further names by which it may be reached.
func (s *Server) Serve(listener net.Listener, hosts []string) error {
	server := &http.Server{
		Handler:           s.untilShutdown(s.guardHost(hosts, s.routes())),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: stallTimeout, WriteTimeout: stallTimeout, IdleTimeout: stallTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	closed := make(chan struct{})
	context.AfterFunc(s.running, func() {
		defer close(closed)
		ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // the listener is closed already
		}
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	<-closed
	return nil
}

// Shutdown ends long work, and returns once no request uses the broker.
func (s *Server) Shutdown() {
	s.stop()
	s.answering.Lock()
	defer s.answering.Unlock()
}

var errStopping = refusal(http.StatusServiceUnavailable, "the gateway is stopping")

func (s *Server) untilShutdown(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.answering.RLock()
		defer s.answering.RUnlock()
		if s.running.Err() != nil {
			writeError(w, errStopping)
			return
		}
		ctx, cancel := context.WithCancelCause(r.Context())
		defer cancel(nil)
		defer context.AfterFunc(s.running, func() { cancel(errStopping) })()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (s *Server) routes() http.Handler {
	routes := http.NewServeMux()
	for _, route := range api.Routes {
		routes.Handle(route.Pattern(), s.withLogin(func(c *call) error { return c.serve(route) }))
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", withJSONErrors(routes))
	mux.Handle("GET /metrics", s.withLogin((*call).metrics))
	mux.HandleFunc("GET "+livePath, func(w http.ResponseWriter, _ *http.Request) { writeState(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET "+readyPath, s.ready)
	mux.Handle("/", console.Handler())
	return mux
}
