package semantics

// Outcome is a client's answer to a delivery.
type Outcome uint8

// The outcomes.
const (
	// Accepted removes the message.
	Accepted Outcome = iota
	// Failed has it delivered again, until it has failed too often.
	Failed
	// Rejected makes it a dead letter at once.
	Rejected
	// Released returns it as if it had not been delivered.
	Released
	// Declined is Failed, and the consumer is not given the message again.
	Declined
)

// Answer gives the outcome of a delivery, as part of tx if that is not nil. The
// consumer's credit returns at the next Flush, so a client that answers and leaves in
// one write is sent nothing more. A tag that is not outstanding is ignored.
func (s *Session) Answer(c *Consumer, tag uint64, outcome Outcome, tx *Transaction) error {
	return c.supply.answer(tag, outcome, tx)
}

func (l local) answer(tag uint64, outcome Outcome, tx *Transaction) error {
	c, s := l.Consumer, l.session
	q := c.queue
	var dead []*deadLetter
	q.mu.Lock()
	covered := c.takeCovered(s.covered, tag)
	c.answered += len(covered)
	switch {
	case tx != nil:
		q.inTransactions += len(covered)
	case outcome != Accepted:
		for _, d := range covered {
			dead = s.fail(dead, c, d.entry, outcome)
		}
	}
	q.mu.Unlock()
	s.touch(c)

	var err error
	switch {
	case tx != nil:
		err = tx.addAnswers(c, covered, outcome)
	case outcome == Accepted:
		for _, d := range covered {
			s.settle(q, d.entry)
		}
	}
	s.covered = emptied(covered)
	s.bury(dead)
	return err
}

func (c *Consumer) takeCovered(dst []delivery, tag uint64) []delivery {
	covered := c.unacked.appendCovered(dst, tag, c.mode)
	if !c.closed {
		return covered
	}
	// §8.8: a message can still be acknowledged after its consumer has closed.
	reclaimed := covered[:0]
	for _, d := range covered {
		if c.reclaim(d) {
			reclaimed = append(reclaimed, d)
		}
	}
	return reclaimed
}

// fail is called under the queue's lock. It appends to dead what must be buried.
func (s *Session) fail(dead []*deadLetter, c *Consumer, e *entry, outcome Outcome) []*deadLetter {
	q := c.queue
	s.relyOn(q)
	switch {
	case outcome == Released:
		e.attempts.Deliveries--
		q.giveBack(e, s.Now())
		return dead
	case outcome == Declined && q.ended == nil && !e.message.expired(s.Now()):
		c.decline(e)
	}
	if letter := q.fail(e, outcome == Rejected, s.Now()); letter != nil {
		return append(dead, letter)
	}
	return dead
}

// settle removes a taken message with the session's next batch.
func (s *Session) settle(q *queue, e *entry) {
	w := s.currentWork()
	if n := len(w.settled); n == 0 || w.settled[n-1].queue != q || len(s.unsynced) == 0 {
		s.relyOn(q)
	}
	w.settled = append(w.settled, settlement{q, e})
	w.bytes += answerOverhead
	if q.buffer == nil {
		w.plan.ack(q.stored.backend, q.source, e.handle)
		q.freeBacklog()
	}
}

func (s *Session) relyOn(q *queue) {
	if q.buffer == nil {
		s.unsynced[q] = struct{}{}
	}
}
