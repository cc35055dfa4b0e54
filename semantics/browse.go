package semantics

// browse is a lane that shows each waiting message once, and takes none (§6.1.7).
type browse struct {
	// Senders may be quicker than the browser. So it also ends once it has passed
	// as many messages as there were at its start, and meets one sent since.
	left, since int64
	finished    bool
}

func (s *storedQueue) newBrowse() (*browse, error) {
	since := nowMillis()
	stat, err := s.store.Stat()
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot browse %s on backend %s: %w", s, s.backend.name, err)
	}
	return &browse{left: stat.Depth, since: since}, nil
}

// passed notes the messages that the lane has been taken through.
func (b *browse) passed(entries []Entry, more bool) {
	b.left -= int64(len(entries))
	b.finished = !more || b.left < 0 && len(entries) > 0 && entries[len(entries)-1].Message.timeAt(atTimestamp) > b.since
}

// showNext gives a browser a copy of the next message that no consumer has.
func (q *queue) showNext(c *Consumer, now int64) bool {
	for l := c.lane; !q.filling(l) && len(l.window) > 0; {
		e := l.pop()
		shown := e.state < taken && !e.message.expired(now) && !c.skips(e)
		if shown {
			c.announce(e, c.lastTag+1, e.attempts.Deliveries+1)
		}
		if q.unhold(e); shown {
			return true
		}
	}
	return false
}
