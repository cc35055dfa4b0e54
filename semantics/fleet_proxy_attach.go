package semantics

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// ownerWait bounds how long anything waits for a store to have an owner that is in reach.
	ownerWait  = 30 * time.Second
	ownerPause = 100 * time.Millisecond
)

// untilOwned repeats try while it finds no owner, or loses it.
func (f *fleet) untilOwned(try func() error) error {
	for deadline := time.Now().Add(ownerWait); ; {
		err := try()
		if !isMoved(err) || time.Now().After(deadline) || !pause(f.broker.stop, ownerPause) {
			return err
		}
	}
}

// attachAnywhere calls here, and makes c a proxy if that finds that another member owns the store.
func (b *Broker) attachAnywhere(c *Consumer, spec ConsumerSpec, store *target, here func() error) error {
	f := b.fleet
	if f == nil {
		return here()
	}
	return f.untilOwned(func() error {
		err := here()
		owner := ownerIn(err)
		if owner == "" {
			return err
		}
		p := newProxy(f, c, spec, store)
		stream, err := p.attachAt(owner)
		if err == nil {
			c.supply, c.proxy, c.subscription = p, p, nil
			f.proxies.add(p)
			go p.run(stream)
		}
		return err
	})
}

func newProxy(f *fleet, c *Consumer, spec ConsumerSpec, store *target) *proxy {
	s := c.session
	// The guest's credit comes with orders, and each of its deliveries is concluded by itself.
	spec.Mode, spec.Prefetch, spec.PrefetchBytes, spec.Credited = c.mode, c.prefetch, c.prefetchBytes, c.credited
	spec.Exclusive, spec.Priority, spec.Also, spec.Label = c.exclusive, c.priority, nil, nil
	if spec.Mode == CumulativeAck {
		spec.Mode = IndividualAck
	}
	p := &proxy{Consumer: c, fleet: f, store: store, wake: newSignal(), limit: c.granted}
	p.request = Attachment{Proxy: randomName(), Spec: spec, Identity: s.identity, ClientID: s.clientID, Origin: s.origin, OwnIDs: c.ownIDs, Since: c.since}
	p.changed.L = &p.mu
	return p
}

func (p *proxy) run(stream Stream[Order, Notice]) {
	defer p.fleet.proxies.remove(p)
	err := p.converse(stream)
	for errors.Is(err, errMoved) && !p.request.Spec.Browse {
		if stream, err = p.reattach(); stream == nil {
			break
		}
		err = p.converse(stream)
	}
	p.end(err)
}

// reattach returns no stream and no error if the proxy needs no owner any more.
func (p *proxy) reattach() (stream Stream[Order, Notice], err error) {
	f := p.fleet
	err = f.untilOwned(func() error {
		p.mu.Lock()
		member, done := p.heir, p.isSettled()
		p.heir = ""
		p.mu.Unlock()
		if done {
			return nil
		}
		if member == "" {
			stake, err := f.reserve(p.store)
			defer stake.release()
			if member = ownerIn(err); err == nil {
				member = f.Self()
			} else if member == "" {
				return err
			}
		}
		stream, err = p.attachAt(member)
		return err
	})
	if err != nil {
		return nil, errorOf(ErrUnavailable, "%s has lost the gateway that owned it: %s", p.request.Spec.From, err.Error())
	}
	return stream, nil
}

func (p *proxy) attachAt(member string) (Stream[Order, Notice], error) {
	stream, err := p.fleet.Attach(member, p.attachment())
	if err != nil {
		return nil, errorOf(errMoved, "cannot reach its owner at %s: %s", member, err.Error())
	}
	p.mu.Lock()
	p.stream, p.owner = stream, member
	p.mu.Unlock()
	for attached := false; !attached; {
		over, err := p.listen(stream)
		p.mu.Lock()
		p.attached = p.attached && !over
		attached = p.attached
		p.mu.Unlock()
		if over {
			stream.Close()
			return nil, err
		}
	}
	return stream, nil
}

// attachment names only messages that have an identity of their own.
func (p *proxy) attachment() *Attachment {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.request
	a.Tenure, a.Received, a.Closed, p.missing = p.tenure, p.received, p.closed, map[uint64]bool{}
	for _, d := range p.held.list {
		if d.entry != nil && !d.entry.message.hasAmbiguousID() {
			a.Held = append(a.Held, Holding{d.tag, d.count, d.entry.message.identity()})
		}
	}
	for _, c := range p.unconfirmed {
		if (c.verb == orderAccept || c.verb == orderSent) && !c.entry.message.hasAmbiguousID() {
			a.Accepted = append(a.Accepted, c.entry.message.identity())
		}
	}
	return &a
}

// meet takes an owner's first notice, and tells it again all that it may not have heard.
func (p *proxy) meet(n *Notice) {
	if n.Tag != p.guest {
		p.lapse(func(e *entry) bool { return n.Count == 0 || e.message.hasAmbiguousID() || p.missing[ownersTag(e)] })
	}
	p.attached, p.guest, p.tenure, p.leaving = true, n.Tag, n.Text, false
	// A round that was under way gets a new number, so that its late answer is not taken for the next one's.
	if p.allowed = (allowance{count: -1}); p.round > p.confirmed {
		p.wanted = p.round + 1
	}
	p.asking = false
	p.orders = append(p.orders[:0], Order{Verb: orderSent, Tag: p.written})
	for _, c := range p.unconfirmed {
		if c.verb != orderSent {
			p.orders = appendToRun(p.orders, c.verb, ownersTag(c.entry))
		}
	}
	switch {
	case p.closed:
		p.orders = p.appendParting(p.orders)
	case p.started:
		p.orders = append(p.orders, p.creditOrder(), Order{Verb: orderStart})
	default:
		p.orders = append(p.orders, p.creditOrder())
	}
}

// lapse gives up the deliveries that a new guest does not have.
func (p *proxy) lapse(lost func(*entry) bool) {
	for _, c := range p.unconfirmed {
		if lost(c.entry) {
			p.spoilBy(c.verb)
		}
	}
	for at, d := range p.held.list {
		if d.entry != nil && lost(d.entry) {
			p.held.takeAt(at).entry.state = gone
		}
	}
	if p.bundle != nil { // a whole consumer's tags must have no gap
		p.waiting = slices.DeleteFunc(p.waiting, func(e *entry) bool { return e.state == gone })
	}
}

// follow has the proxy leave a tenure that has ended, and waits until it has found the next.
func (p *proxy) follow(ctx context.Context, ended []string, heir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(ended, p.tenure) {
		return
	}
	if p.heir = heir; p.owner != heir || p.attached {
		p.stream.Close()
	}
	defer context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})()
	for slices.Contains(ended, p.tenure) && !p.ended && ctx.Err() == nil {
		p.changed.Wait()
	}
}

// proxies are those of a gateway, by store.
type proxies struct {
	mu      sync.Mutex
	byStore map[Destination]map[*proxy]struct{}
	running sync.WaitGroup
}

func (ps *proxies) add(p *proxy) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.byStore[p.store.name] == nil {
		ps.byStore[p.store.name] = map[*proxy]struct{}{}
	}
	ps.byStore[p.store.name][p] = struct{}{}
	ps.running.Add(1)
}

func (ps *proxies) remove(p *proxy) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if delete(ps.byStore[p.store.name], p); len(ps.byStore[p.store.name]) == 0 {
		delete(ps.byStore, p.store.name)
	}
	ps.running.Done()
}

func (ps *proxies) of(store Destination) []*proxy {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.Collect(maps.Keys(ps.byStore[store]))
}
