package admin

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy":      "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

// privateSuffixes end names that no one can register in the public DNS.
var privateSuffixes = []string{".internal", ".local", ".svc"}

// guardHost refuses a name that a stranger may have pointed at this machine (DNS
// rebinding), since a browser would take the stranger's page for one of ours.
func (s *Server) guardHost(hosts []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")
		tellsNothing := r.URL.Path == livePath || r.URL.Path == readyPath
		if !tellsNothing && !slices.Contains(hosts, name) && !isOurs(name, r, !s.broker.AccessOf("").IsAdmin()) {
			writeError(w, refusal(http.StatusForbidden, "this listener does not answer to the name %.100q; to allow it, add it to the listener's hosts", name))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isOurs(name string, r *http.Request, needsLogin bool) bool {
	// Under TLS the browser has checked the name. Only a probe names no host at all.
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" || name == "" || r.TLS != nil {
		return true
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); !ok || local.IP.IsLoopback() {
		return false
	}
	// A stranger's page has no login, and one who can answer for a private name can reach us anyway.
	return needsLogin || !strings.Contains(name, ".") ||
		slices.ContainsFunc(privateSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// checkOrigin refuses what a page from another site asks for. It refuses reads too, which
// CrossOriginProtection lets pass: such a page could time them, or start an export.
func checkOrigin(r *http.Request) error {
	asChange := *r
	asChange.Method = http.MethodPost
	if new(http.CrossOriginProtection).Check(&asChange) != nil {
		return refusal(http.StatusForbidden, "a page from another site may not use this gateway")
	}
	return nil
}
