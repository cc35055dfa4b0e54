package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// The schemes of listeners.
const (
	STOMP           = "stomp"
	STOMPOverTLS    = "stomp+tls"
	WebSocket       = "ws"
	SecureWebSocket = "wss"
	AMQP            = "amqp"
	AMQPOverTLS     = "amqps"
	HTTP            = "http"
	HTTPS           = "https"
)

const secureSchemes = "stomp+tls://, wss://, amqps:// or https://"

const useKnownScheme = "use stomp://, ws://, amqp:// or http://, or with TLS " + secureSchemes

var schemes = map[string]struct {
	defaultPort                uint16
	tls, webSocket, amqp, http bool
}{
	STOMP:           {defaultPort: 61613},
	STOMPOverTLS:    {defaultPort: 61612, tls: true},
	WebSocket:       {defaultPort: 61614, webSocket: true},
	SecureWebSocket: {defaultPort: 61615, webSocket: true, tls: true},
	AMQP:            {defaultPort: 5673, amqp: true}, // 5672 and 5671 are left to RabbitMQ
	AMQPOverTLS:     {defaultPort: 5674, amqp: true, tls: true},
	HTTP:            {defaultPort: 8161, http: true},
	HTTPS:           {defaultPort: 8162, http: true, tls: true},
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func parseListener(text string) (Listener, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" {
		return Listener{}, fmt.Errorf("expected a URL such as %s", defaultListener(STOMP))
	}
	scheme, known := schemes[u.Scheme]
	switch {
	case !known:
		return Listener{}, errors.New("unknown scheme; " + useKnownScheme)
	case strings.Contains(text, "@"):
		return Listener{}, errors.New("a listener has only a host and a port; logins go under users")
	// A WebSocket listener serves any path, and so also one that is named.
	case strings.Trim(u.Path, "/") != "" && !scheme.webSocket || u.RawQuery != "" || u.Fragment != "":
		return Listener{}, fmt.Errorf("a listener has only a host and a port; write %s://%s", u.Scheme, u.Host)
	}
	host, err := parseHost(u.Hostname())
	if err != nil {
		return Listener{}, err
	}
	port := scheme.defaultPort
	if u.Port() != "" {
		port, err = parsePort(u.Port())
	}
	return Listener{Scheme: u.Scheme, Address: netip.AddrPortFrom(host, port)}, err
}

// parseHost asks no resolver, which could answer with any address.
func parseHost(host string) (netip.Addr, error) {
	switch strings.ToLower(host) {
	case "localhost":
		return loopback, nil
	case "":
		return netip.IPv4Unspecified(), nil
	}
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return addr, errors.New("expected an IP address as the host: 127.0.0.1 or localhost for this machine alone, 0.0.0.0 for all interfaces")
	}
	return addr.Unmap(), nil
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("expected a port from 1 to 65535, or 0 for any free one")
	}
	return uint16(port), nil
}
