package semantics

import "slices"

// A session keeps so many closed consumers, and so many of their deliveries, for late answers.
const (
	maxDeparted           = 1024
	maxDepartedDeliveries = 32_768
)

// parting is the way in which a consumer closes.
type parting struct {
	// orderly says that the client asked for it.
	orderly bool
	// blame makes a failure of the oldest message that the client saw.
	blame bool
	// flushing says that the front end will still write all that it has taken.
	flushing bool
	// shutdown says that the gateway is stopping.
	shutdown bool
}

// isClients reports whether the client, and not a fault of the gateway's, ends the consumer.
func (how parting) isClients() bool { return how.orderly || how.blame }

// Unsubscribe closes a consumer. Its unacknowledged messages go back to the queue
// without blame. No delivery to it follows a later receipt.
func (s *Session) Unsubscribe(c *Consumer) {
	s.closeConsumer(c, parting{orderly: true, flushing: true})
	for len(s.departed) > maxDeparted || len(s.departed) > 1 && s.departedDeliveries > maxDepartedDeliveries {
		s.departedDeliveries -= s.departed[0].returned
		s.departed[0].supply.release()
		s.departed = slices.Delete(s.departed, 0, 1)
	}
}

func (s *Session) closeConsumer(c *Consumer, how parting) {
	if c.bundle == nil {
		s.closePart(c, how)
	} else {
		s.outbox.recall(c)
		s.broker.queueWatchers.remove(c.bundle)
		var oldest *Consumer
		for _, part := range c.bundle.change(func() { c.bundle.closed, oldest = true, c.bundle.partOf[c.bundle.oldest] }) {
			own := how
			own.blame = how.blame && (part == oldest || c.mode == AutoAck)
			s.closePart(part, own)
			c.returned += part.returned
		}
	}
	s.dropConsumer(c)
	if c.returned > 0 {
		s.departed, s.departedDeliveries = append(s.departed, c), s.departedDeliveries+c.returned
	}
}

func (s *Session) closePart(c *Consumer, how parting) {
	if c.proxy != nil {
		s.closeProxy(c.proxy, how)
		return
	}
	if how.flushing && c.mode == AutoAck && c.hasUnloaded() {
		s.outbox.recall(c)
		s.outbox.awaitWrite(closingWriteWait)
	}
	if dead := c.close(how); dead != nil {
		s.bury([]*deadLetter{dead})
	}
	if c.lastTag > 0 {
		s.relyOn(c.queue)
	}
	if sub := c.subscription; sub != nil {
		if sub.stored != nil && !sub.key.durable {
			s.catchUp() // its store may go with this consumer, and acknowledgements need it
		}
		s.broker.subscriptions.leave(sub, how)
	}
	if c.temporary != nil {
		c.temporary.consumers--
	}
	if c.needsReader() {
		if s.buffered[c.queue]--; s.buffered[c.queue] == 0 {
			delete(s.buffered, c.queue)
		}
	}
}

// mustLoad reports whether the front end needs the store to write a delivery, which
// therefore cannot be acknowledged beforehand. What a guest's proxy has shown is whole.
func (c *Consumer) mustLoad(e *entry) bool { return !e.message.HasBody() && c.linkWindow == 0 }

func (c *Consumer) hasUnloaded() bool {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	return c.queue.ended == nil && slices.ContainsFunc(c.unacked.list, func(d delivery) bool { return d.entry != nil && c.mustLoad(d.entry) })
}

// abandon closes a part that has come too late for its bundle, from any goroutine.
func (c *Consumer) abandon() {
	if c.proxy != nil {
		c.proxy.close(parting{})
	} else {
		c.close(parting{})
	}
}

// close returns the consumer's unacknowledged messages to the queue. One that is
// blamed may come back as a dead letter.
func (c *Consumer) close(how parting) (dead *deadLetter) {
	q, now := c.queue, nowMillis()
	shown := c.session.outbox.recall(c)
	q.mu.Lock()
	defer q.mu.Unlock()
	// The library of a credited client has said which messages its application saw.
	c.closed, c.uncounted = true, c.credited && how.orderly
	q.detach(c)
	unacked := c.unacked
	c.unacked = deliveries{}
	for d := range unacked.takeThrough(c.lastTag) {
		switch e := d.entry; {
		case q.ended != nil:
		case d.tag > shown:
			e.attempts.Deliveries--
			q.giveBack(e, now)
		case c.mode == AutoAck && how.flushing && !c.mustLoad(e):
			q.remove(e)
		case how.blame:
			how.blame, dead = false, q.fail(e, false, now)
		default:
			if c.uncounted {
				e.attempts.Deliveries--
				d.count--
			}
			e.holders++
			c.unacked.add(d)
			c.returned++
			q.giveBack(e, now)
		}
	}
	q.advance()
	return dead
}

// reclaim takes back, for a closed consumer's late outcome, a message that it
// returned. That is too late once another consumer has had it.
func (c *Consumer) reclaim(d delivery) bool {
	q, e := c.queue, d.entry
	waiting := q.ended == nil && (e.state == ready || e.state == reserved) && e.attempts.Deliveries == d.count
	if waiting {
		if q.take(e); c.uncounted {
			e.attempts.Deliveries++
		}
	}
	q.unhold(e)
	return waiting
}

func (c local) release() {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	for d := range c.unacked.takeThrough(c.lastTag) {
		c.queue.unhold(d.entry)
	}
}
