// Package proxy lets a test break the link to a server.
package proxy

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands between a client and a server.
type Proxy struct {
	// URL is that of the server, with the proxy as its host.
	URL string
	// Bytes counts what has passed, both ways.
	Bytes atomic.Int64
	trap  atomic.Pointer[trap]

	mu      sync.Mutex
	down    bool
	sockets []net.Conn
}

type trap struct {
	text   []byte
	sprung chan struct{}
}

// DropNext swallows the next write that has a text, and says when.
func (p *Proxy) DropNext(text string) <-chan struct{} {
	t := &trap{[]byte(text), make(chan struct{})}
	p.trap.Store(t)
	return t.sprung
}

type tapped struct {
	*Proxy
	to net.Conn
}

func (w tapped) Write(data []byte) (int, error) {
	if t := w.trap.Load(); t != nil && bytes.Contains(data, t.text) && w.trap.CompareAndSwap(t, nil) {
		close(t.sprung)
		return len(data), nil
	}
	w.Bytes.Add(int64(len(data)))
	return w.to.Write(data)
}

// New listens on loopback until the test ends. to is the url of the server.
func New(t testing.TB, to string) *Proxy {
	address, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := address.Host
	address.Host = listener.Addr().String()
	p := &Proxy{URL: address.String()}
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			p.join(near, server)
		}
	}()
	return p
}

func (p *Proxy) join(near net.Conn, server string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		_ = near.Close()
		return
	}
	p.sockets = append(p.sockets, near, far)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(tapped{p, ends[0]}, ends[1])
			_ = ends[0].Close()
		}()
	}
}

// Cut ends every connection, and refuses new ones until Mend.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, socket := range p.sockets {
		_ = socket.Close()
	}
	p.down, p.sockets = true, nil
}

// Mend lets new connections through.
func (p *Proxy) Mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}
