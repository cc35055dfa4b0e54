package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// STOMP is the scheme of STOMP over plain TCP.
const STOMP = "stomp"

const defaultSTOMPPort = 61613

var (
	loopback       = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	missingSchemes = []string{"stomp+tls", "ws", "wss", "amqp", "amqps", "http", "https"}
	listenerKeys   = keys{known: []string{"url"}, missing: []string{"tls", "dialect"}}
)

// Listener is where the gateway accepts clients of one protocol.
type Listener struct {
	Scheme string
	// Address may have port 0, which takes any free port.
	Address netip.AddrPort
}

func (l Listener) String() string { return l.Scheme + "://" + l.Address.String() }

// FromThisMachine is where a client beside the gateway reaches the listener.
func (l Listener) FromThisMachine() Listener {
	if l.Address.Addr().IsUnspecified() { // Go listens on IPv4 too when given [::]
		l.Address = netip.AddrPortFrom(loopback, l.Address.Port())
	}
	return l
}

func defaultListener() Listener {
	return Listener{STOMP, netip.AddrPortFrom(loopback, defaultSTOMPPort)}
}

// SetListeners replaces the listeners with those at some URLs.
func (c *Config) SetListeners(urls ...string) error {
	var listeners []Listener
	for _, text := range urls {
		listener, err := c.listenerBeside(listeners)(text)
		if err != nil {
			return fmt.Errorf("%q: %w", withoutLogin(text), err)
		}
		listeners = append(listeners, listener)
	}
	c.Listeners = listeners
	return nil
}

func (c *Config) readListeners(v value) {
	if isNull(v.node) {
		return
	}
	items := v.list()
	if len(items) == 0 && v.isList() {
		v.fail("the list is empty, so no client could connect; add one, or remove the key for %s", defaultListener())
	}
	c.Listeners = nil
	for _, item := range items {
		fields := mapping{"url": item}
		if item.isMapping() {
			fields = item.mapping(listenerKeys)
			item.require(fields, "url", defaultListener().String())
		}
		var listener Listener
		if set(fields, "url", &listener, c.listenerBeside(c.Listeners)) {
			c.Listeners = append(c.Listeners, listener)
		}
	}
}

// listenerBeside parses a listener that must not clash with others.
func (c *Config) listenerBeside(others []Listener) parser[Listener] {
	return func(text string) (Listener, error) {
		listener, err := parseListener(text)
		if err != nil {
			return listener, err
		}
		clashes := func(other Listener) bool { return other.Address == listener.Address }
		if listener.Address.Port() != 0 && slices.ContainsFunc(others, clashes) {
			return listener, errors.New("an earlier listener has this address; remove one, or change its port")
		}
		return listener, c.Permits(listener)
	}
}

// Permits refuses a listener that would let strangers in unasked.
func (c *Config) Permits(l Listener) error {
	if l.Address.Addr().IsLoopback() || len(c.Users) > 0 || c.AllowAnonymous {
		return nil
	}
	return errors.New("this is beyond loopback, where anyone who reached the port could take messages; " +
		"add users, or allow_anonymous: true for a test rig, or use 127.0.0.1")
}

func parseListener(text string) (Listener, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Host == "":
		return Listener{}, fmt.Errorf("expected a URL such as %s", defaultListener())
	case slices.Contains(missingSchemes, u.Scheme):
		return Listener{}, fmt.Errorf("%s:// is %s; use stomp://", u.Scheme, notInThisRelease)
	case u.Scheme != STOMP:
		return Listener{}, errors.New("unknown scheme; use stomp://")
	case strings.Contains(text, "@"):
		return Listener{}, errors.New("a listener has only a host and a port; logins go under users")
	case strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return Listener{}, fmt.Errorf("a listener has only a host and a port; write stomp://%s", u.Host)
	}
	host, err := parseHost(u.Hostname())
	if err != nil {
		return Listener{}, err
	}
	port, err := parsePort(u.Port())
	return Listener{u.Scheme, netip.AddrPortFrom(host, port)}, err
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
	if text == "" {
		return defaultSTOMPPort, nil
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("expected a port from 1 to 65535, or 0 for any free one")
	}
	return uint16(port), nil
}
