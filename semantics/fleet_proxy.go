package semantics

import (
	"math"
	"sync"
)

// proxy is a consumer's stand-in on its client's gateway, when another owns the queue. The owner
// has a guest with the same terms, and applies every rule. The proxy knows what its client holds,
// so that it can go on with the next owner.
//
// Its entries have the owner's tag as their position. They are ready until they are answered,
// then taken, and gone if no owner keeps them for this consumer any more.
type proxy struct {
	*Consumer
	fleet *fleet
	// store is the queue's or the subscription's.
	store   *target
	request Attachment
	wake    signal

	// mu stands for the queue's lock.
	mu      sync.Mutex
	changed sync.Cond
	proxyLink
	// held are the deliveries that the owner has yet to hear the end of, by its tags.
	held deliveries
	// waiting have arrived, and wait for the consumer's start or for its bundle's credit.
	waiting           []*entry
	received, written uint64
	// ahead counts the answers that the owner has not been given, which free credit all the same.
	ahead allowance
	// limit is the owner's last tag to give. drained says that a part's owner has had no more.
	limit             uint64
	draining, drained bool
	// parted is set once the consumer has closed.
	parted   *Order
	released bool
}

type allowance struct{ count, bytes int64 }

func (a *allowance) add(d delivery, sign int64) { a.count, a.bytes = a.count+sign, a.bytes+sign*d.size }

func ownersTag(e *entry) uint64 { return uint64(e.handle.Position) }

func (p *proxy) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = true
	p.order(Order{Verb: orderStart})
	p.deal()
}

func (p *proxy) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deal()
	p.wake.send()
}

func (p *proxy) setCredit(throughTag, grant uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit, p.lastGrant, p.draining = throughTag, grant, false
	p.order(p.creditOrder())
}

func (p *proxy) drain(grant uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastGrant == grant && !p.closed {
		p.draining, p.drained = true, false
		p.order(p.creditOrder())
	}
}

func (p *proxy) creditOrder() Order {
	if p.draining {
		return Order{Verb: orderDrain, Tag: p.limit}
	}
	return Order{Verb: orderCredit, Tag: p.limit}
}

func (p *proxy) find(messageID []byte) (tag uint64, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unacked.find(messageID)
}

// arrive is called under the lock, as are exhausted, deal and takeFor.
func (p *proxy) arrive(n *Notice, e *entry) {
	if p.received = n.Tag; p.closed {
		return
	}
	*e = entry{handle: Handle{Position: Position(n.Tag)}, message: n.Message, attempts: Attempts{Deliveries: n.Count - 1}}
	p.held.add(delivery{tag: n.Tag, entry: e, count: n.Count})
	p.waiting = append(p.waiting, e)
}

func (p *proxy) exhausted(limit uint64) {
	if p.bundle != nil {
		p.draining, p.drained, p.limit = false, true, math.MaxUint64
		p.order(p.creditOrder())
		return
	}
	p.deal()
	p.session.outbox.push([]Event{{Consumer: p.Consumer, Tag: limit, Exhausted: true, part: p.Consumer}})
	if p.draining && limit == p.limit {
		p.draining, p.limit = false, p.received
	}
}

func (p *proxy) deal() {
	if !p.started || p.closed {
		return
	}
	if p.bundle == nil {
		for e := p.takeFor(nil, 0); e != nil; e = p.takeFor(nil, 0) {
			p.stage(e, ownersTag(e))
		}
		p.handOver()
		return
	}
	for len(p.waiting) > 0 && p.bundle.serve(p.Consumer, p, 0) {
	}
	if (p.draining || p.drained) && p.bundle.partDrained(p.Consumer, p.drained && len(p.waiting) == 0) {
		p.drained = false
	}
}

func (p *proxy) takeFor(*Consumer, int64) (e *entry) {
	if len(p.waiting) > 0 {
		e, p.waiting[0], p.waiting = p.waiting[0], nil, p.waiting[1:]
	}
	return e
}

// sent tells the owner how far the client has been sent, and frees the bodies.
func (p *proxy) sent(events []Event) {
	size := 0
	for i := range events {
		size += len(events[i].message.head)
	}
	messages, heads := make([]Message, len(events)), make([]byte, 0, size)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range events {
		heads = append(heads, events[i].message.head...)
		messages[i].head, heads = heads, heads[len(heads):]
		events[i].entry.message = &messages[i]
	}
	if p.closed {
		return
	}
	last := &events[len(events)-1]
	if p.mode == AutoAck {
		for d := range p.unacked.takeThrough(last.Tag) {
			p.letGo(d.entry, orderSent)
		}
	}
	p.written = ownersTag(last.entry)
	p.order(Order{Verb: orderSent, Tag: p.written})
}
