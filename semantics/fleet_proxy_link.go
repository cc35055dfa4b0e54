package semantics

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// confirmPause is how long a proxy lets conclusions gather before it asks whether they are durable.
const confirmPause = 50 * time.Millisecond

// proxyLink is a proxy's conversation with its present owner.
type proxyLink struct {
	stream      Stream[Order, Notice]
	owner       string
	attached    bool
	tenure      string
	guest       uint64
	guestClosed bool
	missing     map[uint64]bool
	// heir is the member to ask next, if one has said that it is the owner now.
	heir   string
	orders []Order
	// allowed is what the owner knows of the proxy's allowance.
	allowed allowance
	leaving bool

	// unconfirmed are the conclusions that a change of owner could undo, after forgotten that it cannot.
	unconfirmed []conclusion
	forgotten   int
	// One round at a time asks for a confirmation, of the first asked conclusions.
	round, confirmed, wanted uint64
	asked                    int
	asking                   bool
	// spoiled says that an acknowledgement had no effect, so that no receipt may follow it.
	spoiled error
	ended   bool
}

type conclusion struct {
	entry *entry
	verb  uint8
}

func (p *proxy) order(o Order) {
	p.orders = append(p.orders, o)
	p.wake.send()
}

func (p *proxy) spoilBy(verb uint8) {
	if verb == orderAccept && p.spoiled == nil {
		p.spoiled = p.errLapsed()
	}
}

func (p *proxy) errLapsed() error {
	return errorOf(ErrUnavailable, "the gateway that owns %s changed or was out of reach, and has taken back a message that this connection held; it is delivered again", p.request.Spec.From)
}

// converse returns why the stream ended. A fault of the link is errMoved.
func (p *proxy) converse(stream Stream[Order, Notice]) (err error) {
	var speaking sync.WaitGroup
	stop := make(chan struct{})
	speaking.Go(func() { p.speak(stream, stop) })
	for over := false; !over; {
		over, err = p.listen(stream)
	}
	close(stop)
	stream.Close()
	speaking.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.attached = false
	p.changed.Broadcast()
	return err
}

func (p *proxy) listen(stream Stream[Order, Notice]) (over bool, err error) {
	notices, err := stream.Receive()
	if err != nil {
		return true, errorOf(errMoved, "the link to its owner failed: %s", err.Error())
	}
	entries := make([]entry, len(notices))
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	defer p.deal()
	for i := range notices {
		switch n := &notices[i]; n.Kind {
		case noticeDelivery:
			p.arrive(n, &entries[i])
		case noticeAttached:
			p.meet(n)
		case noticeMissing:
			p.missing[n.Tag] = true
		case noticeExhausted:
			p.exhausted(n.Tag)
		case noticeConfirmed:
			p.confirm(n.Tag)
		case noticeClosed:
			p.guestClosed = true
		case noticeEnded:
			return true, Fault{n.Count, n.Text}.err()
		}
	}
	return false, nil
}

func (p *proxy) speak(stream Stream[Order, Notice], stop <-chan struct{}) {
	var batch []Order
	var ripe <-chan time.Time
	for gathered := false; ; {
		p.mu.Lock()
		batch = p.takeOrders(batch[:0], gathered)
		if gathered = false; ripe == nil && len(p.unconfirmed) > 0 {
			ripe = time.After(confirmPause)
		}
		p.mu.Unlock()
		if len(batch) > 0 && stream.Send(batch) != nil {
			stream.Close()
			return
		}
		select {
		case <-stop:
			return
		case <-p.wake:
		case <-ripe:
			ripe, gathered = nil, true
		}
	}
}

func (p *proxy) takeOrders(batch []Order, gathered bool) []Order {
	if p.leaving {
		return nil
	}
	// It comes before the conclusions that it no longer counts, so credit is never too high.
	if p.allowed != p.ahead {
		p.allowed, batch = p.ahead, append(batch, Order{orderAllow, uint64(p.ahead.count), uint64(p.ahead.bytes)})
	}
	batch, p.orders = append(batch, p.orders...), p.orders[:0]
	switch {
	case p.released && p.isSettled():
		p.leaving, batch = true, append(batch, Order{Verb: orderLeave})
	case !p.asking && (p.wanted > p.round || len(p.unconfirmed) > 0 && (gathered || p.released)):
		p.round, p.asked, p.asking = p.round+1, p.forgotten+len(p.unconfirmed), true
		batch = append(batch, Order{Verb: orderConfirm, Tag: p.round})
	}
	return batch
}

// isSettled reports whether the consumer has closed, and left nothing that an owner needs to hear.
func (p *proxy) isSettled() bool { return p.closed && p.ahead.count == 0 && len(p.unconfirmed) == 0 }

func (p *proxy) confirm(round uint64) {
	if round == p.round && p.asking {
		p.unconfirmed = slices.Delete(p.unconfirmed, 0, p.asked-p.forgotten)
		p.confirmed, p.forgotten, p.asking = round, p.asked, false
		p.wake.send()
	}
}

// askConfirmation returns the round that will cover all that the owner has been told so far.
func (p *proxy) askConfirmation() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wanted = p.round + 1
	p.wake.send()
	return p.wanted
}

func (p *proxy) awaitConfirmation(round uint64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.confirmed < round && !p.ended {
		p.changed.Wait()
	}
	return p.spoiled
}

// awaitOwner says why some answered deliveries can no longer be acknowledged.
func (p *proxy) awaitOwner(answers []heldAnswer) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.attached && !p.ended {
		p.changed.Wait()
	}
	if p.spoiled == nil && (p.ended || slices.ContainsFunc(answers, func(a heldAnswer) bool { return a.delivery.entry.state == gone })) {
		return p.errLapsed()
	}
	return p.spoiled
}

// hasLeft reports whether the proxy has ended with all its work done.
func (p *proxy) hasLeft() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended && p.spoiled == nil
}

func (p *proxy) end(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	if p.ended = true; cause == nil || errors.Is(cause, errMoved) && p.isSettled() {
		return
	}
	if p.spoiled = cause; !p.closed {
		p.session.outbox.fail(cause, nil)
	}
}
