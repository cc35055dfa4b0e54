package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

var (
	fleetKeys    = keys{known: []string{"listen", "advertise", "secret", "tls"}, secret: []string{"secret"}}
	fleetTLSKeys = keys{known: []string{"cert", "key", "ca"}, secret: []string{"key"}}

	defaultFleetAddress = netip.AddrPortFrom(loopback, 61620)
)

// Fleet is how a gateway meets the others that share its backends.
type Fleet struct {
	// Listen may have port 0, which takes any free port.
	Listen netip.AddrPort
	// Advertise is the host:port that the others dial. Port 0 stands for the one that Listen got.
	Advertise string
	Secret    Secret
	// TLS is nil, or serves for both accepting and dialling.
	TLS *tls.Config
}

func (c *Config) readFleet(v value) {
	f := &Fleet{Listen: defaultFleetAddress}
	fields := v.concealed().mapping(fleetKeys)
	v.require(fields, "secret", `"${FLEET_SECRET}"`)
	set(fields, "secret", &f.Secret, parseSecret)
	set(fields, "listen", &f.Listen, parseFleetAddress)
	if f.Listen.Port() != 0 && slices.ContainsFunc(c.Listeners, func(l Listener) bool { return l.Address == f.Listen }) {
		v.fail("a listener has the address %s; give listen another port", f.Listen)
	}
	f.Advertise = f.Listen.String()
	if f.Listen.Addr().IsUnspecified() {
		v.require(fields, "advertise", `"gate-1.example.com:61620", since no other gateway can dial `+f.Listen.Addr().String())
	}
	set(fields, "advertise", &f.Advertise, parseAdvertised)
	fields.with("tls", func(files value) { f.TLS = readFleetTLS(files) })
	if i := slices.IndexFunc(c.Backends, func(b Backend) bool { return b.Type == Embedded }); i >= 0 {
		v.fail("backend %q is embedded, which gateways cannot share; use only Kafka and RabbitMQ, or remove fleet", c.Backends[i].Name)
	}
	c.Fleet = f
}

func readFleetTLS(v value) *tls.Config {
	if !v.isMapping() {
		v.concealed().reject("expected files, as in {cert: member.pem, key: member.key, ca: ca.pem}")
		return nil
	}
	fields := v.mapping(fleetTLSKeys)
	var members *x509.CertPool
	set(fields, "ca", &members, parseAuthorities)
	settings := serverTLS(readKeyPair(v, fields, "member"), members)
	settings.RootCAs = members
	return settings
}

func splitFleetAddress(text string) (host string, port uint16, err error) {
	host, digits, err := net.SplitHostPort(strings.TrimSpace(text))
	if err != nil {
		return "", 0, errors.New("expected a host and a port, such as " + defaultFleetAddress.String())
	}
	port, err = parsePort(digits)
	return host, port, err
}

func parseFleetAddress(text string) (netip.AddrPort, error) {
	host, port, err := splitFleetAddress(text)
	if err != nil {
		return netip.AddrPort{}, err
	}
	addr, err := parseHost(host)
	return netip.AddrPortFrom(addr, port), err
}

func parseAdvertised(text string) (string, error) {
	host, _, err := splitFleetAddress(text)
	if err != nil {
		return "", err
	}
	if addr, err := parseHost(host); err == nil && addr.IsUnspecified() {
		return "", errors.New("no other gateway can dial this; give the name or address by which they reach this one")
	}
	return strings.TrimSpace(text), nil
}
