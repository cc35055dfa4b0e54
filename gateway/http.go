package gateway

import (
	"crypto/tls"

	"jmsgate/gateway/admin"
	"jmsgate/gateway/config"
)

func (g *Gateway) startAdmin(cfg *config.Config) {
	options := admin.Options{Version: Version, Gate: g.gate, Bridges: g.bridges, Log: g.log}
	for _, b := range cfg.Backends {
		options.Backends = append(options.Backends, b.Name)
	}
	if g.links != nil {
		options.Fleet = g.links
	}
	if g.admin = admin.NewServer(g.broker, options); g.links != nil {
		g.links.ServeAdmin(g.admin.ForMembers())
	}
}

// serveHTTP leaves the handshake to net/http, which needs to see it, and not to the socket's layers.
func (g *Gateway) serveHTTP(l listener) error {
	if l.bound.IsSecure() {
		return g.admin.Serve(tls.NewListener(l.socket, l.certificates.config()), l.bound.Hosts)
	}
	return g.admin.Serve(l.socket, l.bound.Hosts)
}
