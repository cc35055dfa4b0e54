// Package proxy lets a test break the link to a server.
package proxy

import (
	"net"
	"net/url"
	"testing"
)

// Proxy stands between a client and a server.
type Proxy struct {
	// URL is that of the server, with the proxy as its host.
	URL string
	Link
}

// New listens on loopback until the test ends. to is the url of the server.
func New(t testing.TB, to string) *Proxy {
	address, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	server, p := address.Host, new(Proxy)
	t.Cleanup(p.Cut)
	address.Host = Listen(t, func(near net.Conn) { p.Join(near, server) })
	p.URL = address.String()
	return p
}

// Listen gives serve each connection to the address that it returns, until the test ends.
func Listen(t testing.TB, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go serve(near)
		}
	}()
	return listener.Addr().String()
}
