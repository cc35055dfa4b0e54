package fleet

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

const (
	beatEvery = 250 * time.Millisecond

	// A stream that nobody reads holds no more than its own window of the connection's.
	connectionWindow = 1 << 30
	noticeWindow     = 2 << 20
	noticeFrame      = 256 << 10
)

var (
	errSilent    = fmt.Errorf("it has been silent for %v", semantics.Silence)
	errHungUp    = errors.New("it closed the connection")
	errNoGateway = errors.New("it does not answer as a gateway; check that this is its fleet.listen, and that both or neither have fleet.tls, with one ca")
)

// link is one connection to another member.
type link struct {
	scheme, address string
	incarnation     string
	client          *http.ClientConn

	// ctx ends with the link, and has the cause.
	ctx   context.Context
	fail  context.CancelCauseFunc
	heard atomic.Bool
}

func (l *Links) dial(ctx context.Context, address string) (*link, error) {
	k := &link{scheme: "http", address: address}
	if l.options.TLS != nil {
		k.scheme = "https"
	}
	k.ctx, k.fail = context.WithCancelCause(ctx)
	l.running.Go(k.watch)
	transport := &http.Transport{
		DialContext:        k.connect,
		TLSClientConfig:    l.options.TLS.Clone(),
		Protocols:          l.protocols(),
		DisableCompression: true,
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerConnection: connectionWindow,
			MaxReceiveBufferPerStream:     noticeWindow,
			MaxReadFrameSize:              noticeFrame,
		},
	}
	var err error
	if k.client, err = transport.NewClientConn(k.ctx, k.scheme, address); err != nil {
		err = k.explain(err)
		if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || errors.Is(err, errHungUp) {
			err = errNoGateway
		}
		k.fail(err)
		return nil, err
	}
	return k, nil
}

func (l *Links) protocols() *http.Protocols {
	var p http.Protocols
	p.SetHTTP2(l.options.TLS != nil)
	p.SetUnencryptedHTTP2(l.options.TLS == nil)
	return &p
}

func (k *link) connect(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(k.ctx, func() { conn.Close() })
	return watchedConn{conn, k}, nil
}

// watchedConn takes any byte as a sign of life, since a beat may wait behind messages.
type watchedConn struct {
	net.Conn
	link *link
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.link.heard.Store(true)
	if err != nil {
		c.link.fail(errHungUp)
	}
	return n, err
}

// watch counts ticks and not time, so that a pause of this process is not taken for the other's.
func (k *link) watch() {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	for silent := time.Duration(0); silent < semantics.Silence; {
		select {
		case <-ticker.C:
		case <-k.ctx.Done():
			return
		}
		if silent += beatEvery; k.heard.Swap(false) {
			silent = 0
		}
	}
	k.fail(errSilent)
}

func (k *link) close() {
	k.fail(net.ErrClosed)
	k.client.Close()
}

// explain prefers what ended the link to its effect on a call.
func (k *link) explain(err error) error {
	if k.ctx.Err() != nil {
		return context.Cause(k.ctx)
	}
	return err
}

// refusal is the other member's reason for not serving a request.
type refusal string

func (r refusal) Error() string { return string(r) }

func (k *link) post(ctx context.Context, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, k.scheme+"://"+k.address+path, body)
	if err != nil {
		return nil, err
	}
	response, err := k.client.RoundTrip(request)
	if err != nil {
		return nil, k.explain(err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxGreeting))
		return nil, refusal(strings.TrimSpace(string(reason)))
	}
	return response, nil
}

// call posts a value, and reads the answer into reply. Either may be nil.
func (k *link) call(ctx context.Context, path string, value, reply any) error {
	var body bytes.Buffer
	if value != nil {
		if err := writeValue(&body, value); err != nil {
			return err
		}
	}
	response, err := k.post(ctx, path, &body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if reply == nil {
		return nil
	}
	return readValue(response.Body, reply)
}
