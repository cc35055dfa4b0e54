package semantics

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
)

// guest is the consumer that an owner keeps for another member's proxy, in a session of its own.
type guest struct {
	fleet  *fleet
	proxy  string
	serial uint64
	failed signal
	// over is closed when the guest has ended.
	over chan struct{}
	// The lock of the guests guards the latest stream, and whether that has broken.
	visit    Stream[Notice, Order]
	deserted bool

	// turn is held while a stream is served, and while the guest ends.
	turn     sync.Mutex
	session  *Session
	consumer *Consumer
	asked    terms
	// adopted says that it was given what its proxy held, but for the missing tags.
	adopted bool
	missing []uint64
	// kept has each delivery that is set aside, in a transaction of its own.
	kept map[uint64]*Transaction

	mu sync.Mutex
	// passed are the deliveries that the proxy has yet to send to its client.
	passed []Event
}

// serve returns false if the stream broke, and the guest goes on.
func (g *guest) serve(stream Stream[Notice, Order], received uint64) (ended bool) {
	s := g.session
	var passing sync.WaitGroup
	stop := make(chan struct{})
	passing.Go(func() {
		defer stream.Close()
		g.pass(stream, received, stop)
	})
	for orders, err := stream.Receive(); err == nil; orders, err = stream.Receive() {
		for _, o := range orders {
			if o.Verb == orderLeave {
				s.Disconnect([]byte{})
				passing.Wait()
				return true
			}
			g.obey(o)
		}
		s.Flush()
	}
	close(stop)
	stream.Close()
	passing.Wait()
	if failure := s.outbox.Failure(); failure != nil {
		g.close(failure)
		return true
	}
	return false
}

func (g *guest) close(cause error) {
	g.session.outbox.noteShown(g.consumer, math.MaxUint64)
	g.session.outbox.Abandon()
	g.session.Close(Ending{Err: cause})
}

func (g *guest) obey(o Order) {
	s, c := g.session, g.consumer
	switch o.Verb {
	case orderStart:
		c.supply.start()
	case orderCredit, orderDrain:
		s.Grant(c, o.Tag, o.Verb == orderDrain)
	case orderAllow:
		g.allow(o.Tag, o.Arg)
	case orderSent:
		g.sent(o.Tag)
	case orderConfirm:
		if c.mode == AutoAck {
			s.relyOn(c.queue)
		}
		s.Confirm(binary.BigEndian.AppendUint64(nil, o.Tag))
	case orderClose:
		if !c.closed {
			s.outbox.noteShown(c, o.Tag)
			s.closeConsumer(c, partingOf(o.Arg))
		}
		s.outbox.push([]Event{{Receipt: []byte{noticeClosed}}})
	default:
		for tag := o.Tag; tag <= o.Tag+o.Arg; tag++ {
			g.conclude(tag, o.Verb)
		}
	}
}

func (g *guest) allow(count, bytes uint64) {
	c := g.consumer
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	if c.prefetch = int(min(uint64(g.asked.prefetch)+count, math.MaxInt32)); g.asked.prefetchBytes > 0 {
		c.prefetchBytes = g.asked.prefetchBytes + int64(bytes)
	}
	g.session.touch(c)
}

// conclude ignores errors: only a transaction's size could cause one, and it has one delivery.
func (g *guest) conclude(tag uint64, verb uint8) {
	s, tx := g.session, g.kept[tag]
	if tx == nil && verb < orderReturn {
		_ = s.Answer(g.consumer, tag, Outcome(verb), nil)
		return
	}
	if tx == nil {
		tx = &Transaction{session: s}
		s.transactions[tx], g.kept[tag] = struct{}{}, tx
		_ = s.Answer(g.consumer, tag, Accepted, tx)
	}
	if verb == orderKeep {
		return
	}
	delete(g.kept, tag)
	if verb == orderReturn {
		s.conclude(tx, s.giveBack)
		return
	}
	for i := range tx.answers {
		tx.answers[i].outcome = Outcome(verb)
	}
	_ = s.CommitInOrder(tx)
}

func (g *guest) sent(throughTag uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	n := g.passedThrough(throughTag)
	g.session.outbox.Sent(g.passed[:n])
	g.passed = slices.Delete(g.passed, 0, n)
}

func (g *guest) passedThrough(tag uint64) (n int) {
	for n < len(g.passed) && g.passed[n].Tag <= tag {
		n++
	}
	return n
}

// pass empties the outbox into a stream, after what an earlier stream lost.
func (g *guest) pass(stream Stream[Notice, Order], received uint64, stop <-chan struct{}) {
	outbox := g.session.outbox
	first := Notice{Kind: noticeAttached, Tag: g.serial, Text: g.consumer.queue.tenure.id}
	if g.adopted {
		first.Count = 1
	}
	g.mu.Lock()
	lost := slices.Clone(g.passed[g.passedThrough(received):])
	g.mu.Unlock()
	var opening []Notice
	for _, tag := range g.missing {
		opening = append(opening, Notice{Kind: noticeMissing, Tag: tag})
	}
	if stream.Send(append(opening, first)) != nil {
		return
	}
	for notices := appendNotices(nil, lost); ; notices = emptied(notices) {
		events, ending := outbox.Take()
		g.mu.Lock()
		for i := range events {
			if events[i].message != nil {
				g.passed = append(g.passed, events[i])
			}
		}
		g.mu.Unlock()
		notices = appendNotices(notices, events)
		if failure := outbox.Failure(); failure != nil || ending != nil {
			_ = stream.Send(append(notices, endedNotice(g.explain(failure)))) // if it is lost, the proxy asks again
			return
		}
		if len(notices) > 0 {
			if stream.Send(notices) != nil {
				return
			}
			continue
		}
		select {
		case <-outbox.Ready():
		case <-g.failed:
		case <-stop:
			return
		}
	}
}

// explain sends the proxy on to the next owner if this one has lost the queue.
func (g *guest) explain(failure error) error {
	if errors.Is(failure, ErrUnavailable) && g.consumer.queue.lost() != nil {
		return errorOf(errMoved, "%s", failure.Error())
	}
	return failure
}

func appendNotices(notices []Notice, events []Event) []Notice {
	for i := range events {
		switch e := &events[i]; {
		case e.Exhausted:
			notices = append(notices, Notice{Kind: noticeExhausted, Tag: e.Tag})
		case e.message != nil:
			if m, ok := e.Message(); ok {
				notices = append(notices, Notice{Kind: noticeDelivery, Tag: e.Tag, Count: e.Count, Message: m})
			}
		case len(e.Receipt) == 1:
			notices = append(notices, Notice{Kind: e.Receipt[0]})
		case len(e.Receipt) > 1:
			notices = append(notices, Notice{Kind: noticeConfirmed, Tag: binary.BigEndian.Uint64(e.Receipt)})
		}
	}
	return notices
}
