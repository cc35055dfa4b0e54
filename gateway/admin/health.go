package admin

import (
	"fmt"
	"net/http"
)

const livePath, readyPath = "/healthz", "/readyz"

// ready needs no login, and so names no backend and no cause.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	for _, backend := range s.broker.Backends(r.Context()) {
		if backend.Failure != nil {
			writeState(w, http.StatusServiceUnavailable, "a backend is out of reach")
			return
		}
	}
	writeState(w, http.StatusOK, "ready")
}

func writeState(w http.ResponseWriter, status int, state string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintln(w, state)
}
