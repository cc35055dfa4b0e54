package activemq

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"jmsgate/semantics"
)

const loopback = "127.0.0.1"

type listener struct {
	URL     string `yaml:"url"`
	Dialect string `yaml:"dialect"`
}

// schemes has the counterpart of each of Classic's, without its +nio.
var schemes = map[string]string{"stomp": "stomp", "auto": "stomp", "ws": "ws", "amqp": "amqp"}

// tlsSchemes need a certificate in another form than Classic has it.
var tlsSchemes = map[string]string{"stomp+ssl": "stomp+tls", "auto+ssl": "stomp+tls", "wss": "wss", "amqp+ssl": "amqps"}

func (im *importer) readListeners() {
	var openWireHost string
	for _, e := range im.broker.find("transportConnector") {
		e.take("name")
		uri, err := url.Parse(im.text(e, "uri"))
		if err != nil || uri.Port() == "" {
			im.note(e, "a connector whose host and port cannot be read")
			continue
		}
		scheme, host := strings.Replace(uri.Scheme, "+nio", "", 1), im.hostOf(e, uri.Hostname())
		if slices.Contains([]string{"tcp", "nio", "ssl", "nio+ssl", "auto", "auto+ssl"}, scheme) {
			im.note(e, "OpenWire on port %s: Java programs move to Qpid JMS, over amqp:// (docs/jms.md)", uri.Port())
			if !strings.HasSuffix(scheme, "ssl") {
				openWireHost = host
			}
		} else if schemes[scheme]+tlsSchemes[scheme] == "" {
			im.note(e, "%s on port %s has no counterpart", uri.Scheme, uri.Port())
		}
		if scheme == "auto" {
			im.note(e, "port %s speaks only STOMP; AMQP clients need the port of an amqp:// listener", uri.Port())
		}
		if ours := tlsSchemes[scheme]; ours != "" {
			im.note(e, "%s on port %s: export the key store as PEM, and add a %s:// listener with tls: {cert, key}", uri.Scheme, uri.Port(), ours)
		} else if ours := schemes[scheme]; ours != "" {
			im.listen(e, ours, host, uri.Port())
		}
		im.readConnectorOptions(e, uri.Query())
	}
	if openWireHost != "" && !slices.ContainsFunc(im.Listeners, func(l listener) bool { return strings.HasPrefix(l.URL, "amqp:") }) {
		im.listen(im.broker, "amqp", openWireHost, "5673")
	}
}

func (im *importer) hostOf(e *element, host string) string {
	if _, err := netip.ParseAddr(host); err != nil {
		if host != "localhost" {
			im.note(e, "the host name %q: a listener takes an IP address, and is on loopback until you give one", host)
		}
		return loopback
	}
	return host
}

func (im *importer) listen(e *element, scheme, host, port string) {
	switch address := netip.MustParseAddr(host); {
	case address.IsLoopback():
	case im.guarded:
		im.note(e, "port %s is on loopback and not on %s, as ActiveMQ's access control is not all carried over", port, host)
		host = loopback
	case len(im.Users) == 0 && !im.AllowAnonymous:
		im.AllowAnonymous = true
		im.note(e, "as on ActiveMQ, anyone who reaches these ports may use every destination; add users, and remove allow_anonymous")
	}
	if scheme == "ws" {
		im.note(e, "web pages may connect only if the listener's origins lists them")
	}
	im.Listeners = append(im.Listeners, listener{scheme + "://" + net.JoinHostPort(host, port), "classic"})
}

func (im *importer) readConnectorOptions(e *element, options url.Values) {
	const frameSize, largest = "wireFormat.maxFrameSize", 1 << 30
	size, _ := strconv.Atoi(options.Get(frameSize)) // 0 leaves the default
	known, _ := strconv.Atoi(strings.TrimSuffix(im.Limits["max_message_size"], "B"))
	if size = min(size, largest); size > cmp.Or(known, semantics.DefaultLimits().MaxMessageSize) {
		im.Limits = map[string]string{"max_message_size": strconv.Itoa(size) + "B"}
	}
	var others []string
	for name := range options {
		if name != frameSize {
			others = append(others, name)
		}
	}
	if slices.Sort(others); len(others) > 0 {
		im.note(e, "the connector's options %s have no counterpart", strings.Join(others, ", "))
	}
}
