package semantics

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

// desertedWait is how long a guest keeps its deliveries after its stream has broken. The proxy
// may come back and, with Silence, it outlasts a commit of a gateway that Kafka is about to fence.
const desertedWait = 3 * time.Second

// guests are those of a gateway, by their proxy.
type guests struct {
	mu      sync.Mutex
	byProxy map[string]*guest
}

// Host implements Member.
func (f *fleet) Host(a *Attachment, stream Stream[Notice, Order]) {
	defer stream.Close()
	f.hosting.do(func() {
		select {
		case <-f.ready:
		case <-f.broker.stop:
			return
		}
		g := f.guests.receive(f, a.Proxy, stream)
		if deserted := g.take(a, stream); deserted {
			g.awaitProxy(stream)
		}
	})
}

// receive has a proxy's guest, which is new unless the proxy has been here, leave its last stream.
func (gs *guests) receive(f *fleet, proxy string, stream Stream[Notice, Order]) *guest {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	g := gs.byProxy[proxy]
	if g == nil {
		g = &guest{fleet: f, proxy: proxy, serial: rand.Uint64(), failed: newSignal(), over: make(chan struct{}), kept: map[uint64]*Transaction{}}
		gs.byProxy[proxy] = g
	} else {
		g.visit.Close()
	}
	g.visit, g.deserted = stream, false
	return g
}

func (g *guest) take(a *Attachment, stream Stream[Notice, Order]) (deserted bool) {
	g.turn.Lock()
	defer g.turn.Unlock()
	var err error
	if isClosed(g.over) {
		err = errMoved
	} else if g.session == nil {
		if err = g.admit(a); err != nil {
			g.end()
		}
	}
	if err != nil {
		_ = stream.Send([]Notice{endedNotice(err)}) // if it is lost, the proxy asks again
		return false
	}
	if g.serve(stream, a.Received) {
		g.end()
		return false
	}
	return true
}

func (g *guest) end() {
	gs := &g.fleet.guests
	gs.mu.Lock()
	defer gs.mu.Unlock()
	delete(gs.byProxy, g.proxy)
	close(g.over)
}

func (g *guest) admit(a *Attachment) error {
	b, spec := g.fleet.broker, a.Spec
	wanted, err := parseSelector(spec.Selector)
	if err != nil {
		return err
	}
	s := b.newSession(Client{ID: a.ClientID, Identity: a.Identity, Interrupt: g.failed.send})
	c := s.newConsumer(spec)
	s.origin, c.ownIDs, c.since, c.linkWindow = a.Origin, a.OwnIDs, a.Since, 2*maxUnsent
	switch {
	case spec.From.Kind == Queue:
		err = b.attachHere(c, spec.From, wanted, spec.Browse)
	case a.Closed:
		err = b.subscriptions.attachClosed(c, spec)
	default:
		err = b.subscriptions.joinHere(c, spec, wanted, a.Tenure != "")
	}
	if errors.Is(err, ErrUnavailable) {
		return errorOf(errMoved, "%s", err.Error())
	} else if err != nil {
		return err
	}
	s.consumers[c.serial] = c
	g.session, g.consumer, g.asked = s, c, c.terms
	if err = c.queue.tenure.welcome(g, a); err != nil {
		g.close(err)
		return errorOf(errMoved, "%s", err.Error())
	}
	return nil
}

// awaitProxy ends the guest unless another stream comes in time.
func (g *guest) awaitProxy(last Stream[Notice, Order]) {
	gs, b := &g.fleet.guests, g.fleet.broker
	isLast := func() bool {
		gs.mu.Lock()
		defer gs.mu.Unlock()
		if g.visit == last {
			g.deserted = true
		}
		return g.visit == last
	}
	if !isLast() {
		return
	}
	if pause(b.stop, desertedWait); !isLast() {
		return
	}
	g.turn.Lock()
	defer g.turn.Unlock()
	if isClosed(g.over) {
		return
	}
	defer g.end()
	err := g.acceptCommitted()
	if err != nil {
		// Its messages must go to no one else. The next owner reads the records.
		g.consumer.queue.Lost(err)
	}
	g.close(errors.Join(errMoved, err))
}

// acceptCommitted acknowledges what the proxy's transactions did, before it could say so.
func (g *guest) acceptCommitted() error {
	s, c := g.session, g.consumer
	on := c.queue.stored.backend
	if !c.queue.isOpen() {
		return nil
	}
	records, err := readDoomed(on, doomedPrefix+g.proxy)
	if err != nil || len(records) == 0 {
		return err
	}
	var committed doomed
	var deletions Batch
	for key, record := range records {
		committed.add(key, record.IDs)
		deletions.Records = append(deletions.Records, Record{Key: key})
	}
	var tags []uint64
	c.queue.mu.Lock()
	held := append([]delivery{}, c.unacked.list...)
	for _, tx := range g.kept {
		for _, a := range tx.answers {
			held = append(held, a.delivery)
		}
	}
	for _, d := range held {
		if d.entry != nil && d.entry.message != nil && committed.take(d.entry.message) {
			tags = append(tags, d.tag)
		}
	}
	c.queue.mu.Unlock()
	for _, tag := range tags {
		g.conclude(tag, orderAccept)
	}
	s.Confirm(nil)
	if s.catchUp(); s.outbox.Failure() == nil {
		on.Apply(&deletions, func(error) {}) // a record that stays goes with the next tenure
	}
	return s.outbox.Failure()
}

// awaitDeserted waits for the end of a store's guests whose proxies are gone, since their
// clients may be the ones that now come back.
func (gs *guests) awaitDeserted(store Destination) {
	var waits []chan struct{}
	gs.mu.Lock()
	for _, g := range gs.byProxy {
		if g.deserted && g.consumer.queue.stored.target.name == store {
			waits = append(waits, g.over)
		}
	}
	gs.mu.Unlock()
	limit := time.After(2 * desertedWait)
	for _, over := range waits {
		select {
		case <-over:
		case <-limit:
			return
		}
	}
}

// dismissGuests follows the closing of the queues, which ends all guests but those whose consumer had closed.
func (f *fleet) dismissGuests() {
	if f == nil {
		return
	}
	f.guests.mu.Lock()
	for _, g := range f.guests.byProxy {
		g.visit.Close()
	}
	f.guests.mu.Unlock()
	f.hosting.close()
}
