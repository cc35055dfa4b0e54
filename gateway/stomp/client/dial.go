package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// Options shapes a connection. The zero value is anonymous, offers every
// version and has no heart-beats.
type Options struct {
	Login, Passcode string          // each overrides its part of the URL
	Host            string          // the virtual host; default "/", which RabbitMQ needs and others ignore
	Headers         []Header        // further CONNECT headers, such as client-id
	Versions        []frame.Version // the versions to offer
	HeartBeat       time.Duration   // the interval to offer, in both directions
	Limits          frame.Limits    // on the frames that the server sends
	TLS             *tls.Config     // for stomp+tls:// and wss://; default the system's roots
}

// Dial connects to stomp://[login:passcode@]host[:port], or likewise to stomp+tls://,
// ws:// or wss://. The context bounds the dial and the handshake, not the connection's life.
func Dial(ctx context.Context, rawURL string, options Options) (*Conn, error) {
	target, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	passcode, _ := target.User.Password()
	options.Login = cmp.Or(options.Login, target.User.Username())
	options.Passcode = cmp.Or(options.Passcode, passcode)

	dial := new(net.Dialer).DialContext
	if target.Scheme == "stomp+tls" || target.Scheme == "wss" {
		dial = (&tls.Dialer{Config: options.TLS}).DialContext
	}
	address := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), defaultPorts[target.Scheme]))
	socket, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	var conn *Conn
	if isWebSocket(target) {
		socket, err = upgrade(ctx, socket, *target)
	}
	if err == nil {
		conn, err = Connect(ctx, socket, options)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", address, err)
	}
	return conn, nil
}

var defaultPorts = map[string]string{"stomp": "61613", "stomp+tls": "61612", "ws": "80", "wss": "443"}

// errBadURL quotes nothing, since a password may be anywhere in a URL that does
// not parse.
var errBadURL = errors.New("the URL must be stomp://[login:passcode@]host[:port] or the same with stomp+tls://, " +
	"ws:// or wss://, with any of / ? # % in the login or passcode percent-encoded")

func parseURL(rawURL string) (*url.URL, error) {
	target, err := url.Parse(rawURL)
	if err != nil || defaultPorts[target.Scheme] == "" || target.Hostname() == "" {
		return nil, errBadURL
	}
	hasPath := strings.Trim(target.Path, "/") != "" || target.RawQuery != ""
	// An @ further on is that of a login with a slash in it, which would be sent as the path.
	if target.Fragment != "" || hasPath && (!isWebSocket(target) || strings.Contains(target.RequestURI(), "@")) {
		return nil, errBadURL
	}
	return target, nil
}
