package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	redialEvery = 2 * beatEvery
	// callBackWithin is short of semantics.Silence, so that the caller hears why it is refused.
	callBackWithin = 2 * time.Second
)

// peer is another member. It is in reach while each of the two has a link to the other.
type peer struct {
	links   *Links
	address string
	ctx     context.Context
	stop    context.CancelFunc
	// met is closed when the first attempt to reach it has an outcome.
	met     chan struct{}
	markMet func()
	called  chan struct{}

	// Links.mu guards the rest.
	link    *link
	inReach bool
	// linked is closed and replaced with each new link.
	linked  chan struct{}
	problem string
}

func newPeer(l *Links, address string) *peer {
	p := &peer{links: l, address: address, met: make(chan struct{}), called: make(chan struct{}, 1), linked: make(chan struct{})}
	p.ctx, p.stop = context.WithCancel(l.ctx)
	p.markMet = sync.OnceFunc(func() { close(p.met) })
	return p
}

func (p *peer) keepInTouch() {
	for p.ctx.Err() == nil {
		p.complain(p.holdLink())
		p.markMet()
		select {
		case <-time.After(redialEvery):
		case <-p.called:
		case <-p.ctx.Done():
		}
	}
}

// holdLink makes a link, beats on it, and returns what ended it.
func (p *peer) holdLink() error {
	k, err := p.links.dial(p.ctx, p.address)
	if err != nil {
		return err
	}
	defer k.close()
	if err := k.authenticate(p.links.self, p.links.options.Secret); err != nil {
		return err
	}
	if err := p.adopt(k); err != nil {
		return err
	}
	defer p.announce(k, false)
	for {
		if err := k.call(k.ctx, pathBeat, nil, nil); err != nil {
			k.fail(err)
			return err
		}
		p.announce(k, true)
		p.markMet()
		select {
		case <-time.After(beatEvery):
		case <-k.ctx.Done():
		}
	}
}

// adopt fails if the member was forgotten meanwhile.
func (p *peer) adopt(k *link) error {
	p.links.mu.Lock()
	defer p.links.mu.Unlock()
	if err := p.ctx.Err(); err != nil {
		return err
	}
	p.link = k
	close(p.linked)
	p.linked = make(chan struct{})
	return nil
}

// announce notes that a link works both ways, or has ended.
func (p *peer) announce(k *link, inReach bool) {
	l := p.links
	l.announcing.Lock()
	defer l.announcing.Unlock()
	l.mu.Lock()
	changed := p.link == k && p.inReach != inReach
	if changed {
		p.inReach, p.problem = inReach, ""
	}
	if !inReach {
		p.link = nil
	}
	l.mu.Unlock()
	if !changed || l.ctx.Err() != nil {
		return
	}
	if inReach {
		l.options.Log.Info("a gateway of the fleet is in reach", "member", p.address)
	}
	l.served().Changed(p.address, inReach)
}

// complain logs a problem, unless it is the same as the last.
func (p *peer) complain(err error) {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // without the port, which differs each time
	}
	p.links.mu.Lock()
	repeated := p.problem == err.Error()
	p.problem = err.Error()
	p.links.mu.Unlock()
	if !repeated && p.ctx.Err() == nil {
		p.links.options.Log.Warn("a gateway of the fleet is out of reach", "member", p.address, "error", err)
	}
}

// callBack waits for the link to a member that has called, which may have restarted since the last.
func (p *peer) callBack(incarnation string) (*link, error) {
	select {
	case p.called <- struct{}{}:
	default:
	}
	ctx, cancel := context.WithTimeout(p.ctx, callBackWithin)
	defer cancel()
	for {
		p.links.mu.Lock()
		k, linked, problem := p.link, p.linked, p.problem
		p.links.mu.Unlock()
		switch {
		case k != nil && k.incarnation == incarnation && k.ctx.Err() == nil:
			p.announce(k, true)
			return k, nil
		case ctx.Err() != nil && k != nil:
			return nil, fmt.Errorf("it finds another gateway at %s; give each its own fleet.advertise", p.address)
		case ctx.Err() != nil:
			return nil, fmt.Errorf("it cannot call back to fleet.advertise, %s: %s", p.address, problem)
		}
		select {
		case <-linked:
		case <-ctx.Done():
		}
	}
}
