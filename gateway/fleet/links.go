// Package fleet links the gateways of a fleet over HTTP/2. Each member keeps one connection to
// each other. A question is a POST on it, and a consumer's stream a POST that flows both ways.
package fleet

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/gob"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"jmsgate/semantics"
)

// Options say how a gateway meets the others.
type Options struct {
	// Advertise is the host:port that the others dial. Port 0 stands for the listener's.
	Advertise string
	Secret    string
	// TLS is nil, or serves for both accepting and dialling.
	TLS *tls.Config
	Log *slog.Logger
}

// Links implement semantics.Links.
type Links struct {
	options Options
	self    identity
	server  *http.Server
	member  atomic.Pointer[semantics.Member]
	admin   atomic.Pointer[http.Handler]
	refused *sparseLog

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	// announcing puts the calls of Changed in order. It is taken before mu.
	announcing sync.Mutex

	mu    sync.Mutex
	peers map[string]*peer
}

var _ semantics.Links = (*Links)(nil)

// New answers on the listener, which it takes over.
func New(listener net.Listener, options Options) *Links {
	for _, question := range semantics.Questions {
		gob.Register(question)
	}
	address := options.Advertise
	if host, anyPort := strings.CutSuffix(address, ":0"); anyPort {
		address = fmt.Sprintf("%s:%d", host, listener.Addr().(*net.TCPAddr).Port)
	}
	l := &Links{
		options: options,
		self:    identity{Version: version, Address: address, Incarnation: rand.Text()},
		refused: &sparseLog{log: options.Log},
		peers:   map[string]*peer{},
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	l.server = l.newServer()
	l.running.Go(func() { l.accept(listener) })
	return l
}

// Close ends all calls and streams. The others find this gateway out of reach at once.
func (l *Links) Close() {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.server.Close()
	l.running.Wait()
}

// Self implements semantics.Links.
func (l *Links) Self() string { return l.self.Address }

// Serve implements semantics.Links.
func (l *Links) Serve(m semantics.Member) {
	l.member.Store(&m)
	l.running.Go(l.checkAdvertised)
}

func (l *Links) served() semantics.Member { return *l.member.Load() }

// Meet implements semantics.Links.
func (l *Links) Meet(members []string) {
	var peers []*peer
	for _, member := range members {
		if member != l.Self() {
			peers = append(peers, l.peerAt(member))
		}
	}
	for _, p := range peers {
		select {
		case <-p.met:
		case <-p.ctx.Done():
		}
	}
}

// peerAt begins to call a member that is new.
func (l *Links) peerAt(address string) *peer {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.peers[address]
	if p == nil {
		p = newPeer(l, address)
		l.peers[address] = p
		if l.ctx.Err() == nil {
			l.running.Go(p.keepInTouch)
		}
	}
	return p
}

// Forget implements semantics.Links. It leaves alone a member that is linked, since that one calls.
func (l *Links) Forget(member string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.peers[member]; p != nil && p.link == nil {
		p.stop()
		delete(l.peers, member)
	}
}

// InReach implements semantics.Links.
func (l *Links) InReach() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var members []string
	for address, p := range l.peers {
		if p.inReach {
			members = append(members, address)
		}
	}
	slices.Sort(members)
	return members
}

func (l *Links) linkTo(member string) (*link, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.peers[member]; p != nil && p.inReach {
		return p.link, nil
	}
	return nil, fmt.Errorf("%w: the gateway at %s is out of reach", semantics.ErrUnavailable, member)
}

// Known lists, in order, the other members, whether or not they are in reach.
func (l *Links) Known() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(maps.Keys(l.peers))
}
