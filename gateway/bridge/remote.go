package bridge

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"jmsgate/semantics"
)

var schemes = map[string]struct {
	defaultPort          string
	tls, webSocket, amqp bool
}{
	"stomp":     {defaultPort: "61613"},
	"stomp+tls": {defaultPort: "61612", tls: true},
	"ws":        {defaultPort: "80", webSocket: true},
	"wss":       {defaultPort: "443", webSocket: true, tls: true},
	"amqp":      {defaultPort: "5672", amqp: true},
	"amqps":     {defaultPort: "5671", amqp: true, tls: true},
}

// errBadURL quotes nothing, since a password may be anywhere in a URL that does not parse.
var errBadURL = errors.New("expected stomp://user:password@host:port, or the same with stomp+tls://, ws://, wss://, amqp:// or amqps://, " +
	"with any of / ? # % and space in the user or password percent-encoded")

// Remote says how to reach another broker.
type Remote struct {
	// TLS is nil for the system's roots.
	TLS *tls.Config
	// url has a port, and no login. The login is behind a pointer, which no formatting follows.
	url   url.URL
	login *url.Userinfo
}

// ParseRemote reads a URL. Its path is that of a WebSocket, and otherwise a virtual host.
func ParseRemote(text string) (*Remote, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	// A / ? or # in a password ends the host early, and the password would be shown as one.
	if err != nil || u.Hostname() == "" || strings.Contains(u.EscapedPath()+u.RawQuery, "@") || strings.Contains(text, "#") {
		return nil, errBadURL
	}
	scheme, known := schemes[u.Scheme]
	port := cmp.Or(u.Port(), scheme.defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); !known || err != nil || n == 0 || u.RawQuery != "" && !scheme.webSocket {
		return nil, errBadURL
	}
	r := &Remote{url: *u, login: u.User}
	r.url.User, r.url.Host = nil, net.JoinHostPort(u.Hostname(), port)
	return r, nil
}

// String has no login, and no query, which may hold a token.
func (r *Remote) String() string {
	return r.url.Scheme + "://" + r.url.Host + strings.TrimSuffix(r.url.EscapedPath(), "/")
}

// equal also sees a new password, and a certificate that was renewed in its file.
func (r *Remote) equal(other *Remote) bool {
	a, b := cmp.Or(r.TLS, new(tls.Config)), cmp.Or(other.TLS, new(tls.Config))
	return r.url == other.url && r.login.String() == other.login.String() && a.ServerName == b.ServerName && a.RootCAs.Equal(b.RootCAs) &&
		slices.EqualFunc(a.Certificates, b.Certificates, func(a, b tls.Certificate) bool { return slices.EqualFunc(a.Certificate, b.Certificate, bytes.Equal) })
}

// LeadsTo reports whether the URL plainly names a listener on this machine. It looks up no name.
func (r *Remote) LeadsTo(listener netip.AddrPort) bool {
	host := r.url.Host
	if strings.EqualFold(r.url.Hostname(), "localhost") {
		host = "127.0.0.1:" + r.url.Port()
	}
	to, err := netip.ParseAddrPort(host)
	return err == nil && to.Port() == listener.Port() && (to.Addr() == listener.Addr() || to.Addr().IsLoopback() && listener.Addr().IsUnspecified())
}

// UsesTLS reports whether the scheme does.
func (r *Remote) UsesTLS() bool { return schemes[r.url.Scheme].tls }

func (r *Remote) speaksAMQP() bool { return schemes[r.url.Scheme].amqp }

// virtualHost is empty for the default one.
func (r *Remote) virtualHost() string {
	if schemes[r.url.Scheme].webSocket {
		return ""
	}
	return strings.TrimPrefix(r.url.Path, "/")
}

// ParseRemoteDestination takes what is not a plain /queue/NAME or /topic/NAME for the remote's own spelling.
func ParseRemoteDestination(text string, parsePlain func(string) (semantics.Destination, error)) (end End, err error) {
	text = strings.TrimSpace(text)
	if (strings.HasPrefix(text, semantics.Queue.Prefix()) || strings.HasPrefix(text, semantics.Topic.Prefix())) && !strings.ContainsAny(text, ":?") {
		end.Destination, err = parsePlain(text)
		return end, err
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/:.?*>#,=&", r) })
	end.Verbatim = text
	end.Destination, err = semantics.NewDestination(semantics.Queue, strings.Join(words, "."))
	return end, err
}
