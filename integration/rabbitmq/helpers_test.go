//go:build integration && linux

package rabbitmq_test

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

// patience turns a hang into a failure.
const patience = time.Minute

func queue(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func topic(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Topic, Name: name}
}

func private(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Private, Name: name}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func next[T any](t testing.TB, events <-chan T) T {
	t.Helper()
	select {
	case event := <-events:
		return event
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// native is another program's client.
type native struct {
	*amqp.Channel
	t testing.TB
}

func newNative(t testing.TB, url string) native {
	t.Helper()
	conn, err := amqp.Dial(url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	ch, err := conn.Channel()
	must(t, err)
	must(t, ch.Confirm(false))
	return native{ch, t}
}

func (n native) declare(name string, arguments amqp.Table) {
	n.t.Helper()
	_, err := n.QueueDeclare(name, true, false, false, false, arguments)
	must(n.t, err)
}

func (n native) publish(exchange, key string, messages ...amqp.Publishing) {
	n.t.Helper()
	var confirms []*amqp.DeferredConfirmation
	for _, m := range messages {
		confirm, err := n.PublishWithDeferredConfirm(exchange, key, false, false, m)
		must(n.t, err)
		confirms = append(confirms, confirm)
	}
	for _, confirm := range confirms {
		if !confirm.Wait() {
			n.t.Fatal("a native publish was not confirmed")
		}
	}
}

func (n native) consume(queue string) <-chan amqp.Delivery {
	n.t.Helper()
	deliveries, err := n.Consume(queue, "", true, false, false, false, nil)
	must(n.t, err)
	return deliveries
}

func (n native) waiting(queue string) int {
	n.t.Helper()
	q, err := n.QueueDeclarePassive(queue, false, false, false, false, nil)
	must(n.t, err)
	return q.Messages
}

// proxy stands between a gateway and the broker.
type proxy struct {
	URL string

	mu      sync.Mutex
	down    bool
	sockets []net.Conn
}

func newProxy(t testing.TB, to string) *proxy {
	address, err := url.Parse(to)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	broker := address.Host
	address.Host = listener.Addr().String()
	p := &proxy{URL: address.String()}
	t.Cleanup(func() {
		_ = listener.Close()
		p.cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			p.join(near, broker)
		}
	}()
	return p
}

func (p *proxy) join(near net.Conn, broker string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", broker)
	if err != nil {
		_ = near.Close()
		return
	}
	p.sockets = append(p.sockets, near, far)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			_ = ends[0].Close()
		}()
	}
}

// cut ends every connection, and refuses new ones until mend.
func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, socket := range p.sockets {
		_ = socket.Close()
	}
	p.down, p.sockets = true, nil
}

func (p *proxy) mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}
