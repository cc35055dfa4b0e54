package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"jmsgate/gateway/dialect"
)

// Listener is where the gateway accepts clients of one protocol.
type Listener struct {
	Scheme string
	// Address may have port 0, which takes any free port.
	Address netip.AddrPort
	// Dialect is nil for the default one.
	Dialect *dialect.Dialect
	// TLS is for the schemes that have it.
	TLS *tls.Config
	// Origins are the web pages that may open a WebSocket.
	Origins []string
	// Hosts are further names, in lower case and with no port, by which an HTTP listener may be reached.
	Hosts []string
}

func (l Listener) String() string { return l.Scheme + "://" + l.Address.String() }

// IsSecure says whether the scheme has TLS.
func (l Listener) IsSecure() bool { return schemes[l.Scheme].tls }

// IsWebSocket says whether clients speak STOMP inside a WebSocket.
func (l Listener) IsWebSocket() bool { return schemes[l.Scheme].webSocket }

// IsAMQP says whether clients speak AMQP 1.0, and not STOMP.
func (l Listener) IsAMQP() bool { return schemes[l.Scheme].amqp }

// IsHTTP says whether the listener serves the console, the API and the metrics.
func (l Listener) IsHTTP() bool { return schemes[l.Scheme].http }

// FromThisMachine is where a client beside the gateway reaches the listener.
func (l Listener) FromThisMachine() Listener {
	if l.Address.Addr().IsUnspecified() { // Go listens on IPv4 too when given [::]
		l.Address = netip.AddrPortFrom(loopback, l.Address.Port())
	}
	return l
}

func defaultListener(scheme string) Listener {
	return Listener{Scheme: scheme, Address: netip.AddrPortFrom(loopback, schemes[scheme].defaultPort)}
}

func defaultListeners() []Listener {
	return []Listener{defaultListener(STOMP), defaultListener(WebSocket), defaultListener(AMQP), defaultListener(HTTP)}
}

// SetListeners replaces the listeners with those at some URLs. Each keeps the settings
// of a listener that it replaces: the first of a scheme those of the first, and so on.
func (c *Config) SetListeners(urls ...string) error { return c.SetListenersWithTLS(nil, urls...) }

// SetListenersWithTLS is SetListeners with other settings for the schemes that have TLS.
func (c *Config) SetListenersWithTLS(settings *tls.Config, urls ...string) error {
	var listeners []Listener
	replaced := slices.Clone(c.Listeners)
	for _, text := range urls {
		l, err := c.listenerBeside(listeners)(text)
		if i := slices.IndexFunc(replaced, func(old Listener) bool { return old.Scheme == l.Scheme }); i >= 0 {
			replaced[i].Address = l.Address
			l = replaced[i]
			replaced = slices.Delete(replaced, i, i+1)
		}
		if l.IsSecure() && settings != nil {
			l.TLS = settings
		}
		if err == nil && l.IsSecure() && l.TLS == nil {
			err = fmt.Errorf("it needs a certificate; give --cert and --key, or have a %s:// listener with tls in the config", l.Scheme)
		}
		if err != nil {
			return fmt.Errorf("%q: %w", withoutLogin(text), err)
		}
		listeners = append(listeners, l)
	}
	c.Listeners = listeners
	return nil
}

// readListeners leaves all but the URL of each to readSettings.
func (c *Config) readListeners(v value, readSettings func(*Listener, value, mapping)) {
	if isNull(v.node) {
		return
	}
	items := v.list()
	if len(items) == 0 && v.isList() {
		v.fail("the list is empty, so no client could connect; add one, or remove the key for %s", defaultListener(STOMP))
	}
	c.Listeners = nil
	for _, item := range items {
		fields := mapping{"url": item}
		if item.isMapping() {
			fields = item.mapping(listenerKeys)
			item.require(fields, "url", defaultListener(STOMP).String())
		}
		var listener Listener
		if set(fields, "url", &listener, c.listenerBeside(c.Listeners)) {
			readSettings(&listener, item, fields)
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
		return listener, c.permits(listener)
	}
}

// permits refuses a listener that would let strangers in unasked.
func (c *Config) permits(l Listener) error {
	if l.Address.Addr().IsLoopback() || len(c.Users) > 0 || c.AllowAnonymous {
		return nil
	}
	return errors.New("this is beyond loopback, where anyone who reached the port could take messages; " +
		"add users, or allow_anonymous: true for a test rig, or use 127.0.0.1")
}

// CheckListeners fails only for a config that was built by hand.
func (c *Config) CheckListeners() error {
	for _, l := range c.Listeners {
		if err := c.permits(l); err != nil {
			return fmt.Errorf("cannot listen on %s: %w", l, err)
		}
		if l.IsSecure() && l.TLS == nil {
			return fmt.Errorf("cannot listen on %s: it has no certificate", l)
		}
	}
	return nil
}
