package semantics

import "errors"

// answerOverhead is the memory that one outcome takes until it is stored.
const answerOverhead = 64

// Transaction gathers sends and outcomes in memory. Nothing of it reaches the
// backend or another client before Commit, which stores all of it or none (§6.2.7).
type Transaction struct {
	session *Session
	sends   []heldSend
	answers []heldAnswer
	// abroad are the answers to proxies.
	abroad   []heldAnswer
	pinned   []*storedQueue
	reserved []*backlog
	// hasIDs says that some send has a duplicate id.
	hasIDs bool
	bytes  int64
}

type heldSend struct {
	route   route
	message *Message
	id      digest
}

type heldAnswer struct {
	consumer *Consumer
	delivery delivery
	outcome  Outcome
}

// Begin opens a transaction.
func (s *Session) Begin() (*Transaction, error) {
	if limit := s.broker.limits.MaxTransactions; len(s.transactions) >= limit {
		return nil, errorOf(ErrLimit, "too many open transactions: the limit is %d for a connection", limit)
	}
	tx := &Transaction{session: s}
	s.transactions[tx] = struct{}{}
	return tx, nil
}

func (tx *Transaction) addSend(send heldSend) error {
	if q := send.route.queue(); q != nil && (len(tx.pinned) == 0 || tx.pinned[len(tx.pinned)-1] != q) {
		q.pins.pin() // cannot fail, since the route has it pinned
		tx.pinned = append(tx.pinned, q)
	}
	err := tx.grow(send.message.footprint())
	if err == nil {
		tx.sends, tx.hasIDs = append(tx.sends, send), tx.hasIDs || send.id != digest{}
	}
	return err
}

func (tx *Transaction) addAnswers(c *Consumer, covered []delivery, outcome Outcome) error {
	answers := &tx.answers
	if c.proxy != nil {
		answers = &tx.abroad
	}
	for _, d := range covered {
		*answers = append(*answers, heldAnswer{c, d, outcome})
	}
	return tx.grow(int64(len(covered)) * (answerOverhead + messageOverhead))
}

func (tx *Transaction) grow(bytes int64) error {
	s, memory := tx.session, tx.session.broker.memory
	tx.bytes += bytes
	s.uncommitted += bytes
	// A client with small transactions goes on while others have used up the share.
	const alwaysAllowed = 256 << 10
	if all := memory.uncommitted.Add(bytes); all > memory.uncommittedShare && s.uncommitted > alwaysAllowed {
		return errorOf(ErrFull, "open transactions hold %d bytes on this connection and %d on others, and the limit for all is %d; commit sooner, or raise limits.memory",
			s.uncommitted, all-s.uncommitted, memory.uncommittedShare)
	}
	return nil
}

// Commit applies all of a transaction, or none. After an error the transaction is still open.
func (s *Session) Commit(tx *Transaction) error { return s.commit(tx, true) }

// CommitInOrder is Commit where one batch can be atomic. Elsewhere it does without the
// journal, and only stores the sends before the acknowledgements.
func (s *Session) CommitInOrder(tx *Transaction) error { return s.commit(tx, false) }

func (s *Session) commit(tx *Transaction, atAnyPrice bool) error {
	if tx.hasIDs {
		if err := s.dropDuplicates(tx.sends); err != nil {
			return err
		}
	}
	plan := &s.currentWork().plan
	plan.atomic, plan.transactional = true, plan.transactional || atAnyPrice
	if len(tx.abroad) > 0 {
		s.commitAbroad(tx.abroad, atAnyPrice)
	}
	for i := range tx.sends {
		s.launch(&tx.sends[i].route, tx.sends[i].message)
	}
	var dead []*deadLetter
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		for _, a := range answers {
			if a.outcome != Accepted {
				dead = s.fail(dead, c, a.delivery.entry, a.outcome)
			} else if c.queue.buffer != nil || !errors.Is(c.queue.ended, errSubscriptionEnded) {
				s.settle(c.queue, a.delivery.entry)
			}
		}
	})
	s.bury(dead)
	return nil
}

// Abort drops a transaction's sends, and leaves the deliveries that it answered
// outstanding on their consumers.
func (s *Session) Abort(tx *Transaction) {
	restoreAbroad(tx.abroad)
	restored := map[*Consumer][]delivery{}
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		if c.closed {
			s.giveBack(c, answers)
			return
		}
		for _, a := range answers {
			restored[c] = append(restored[c], a.delivery)
		}
	})
	for c, deliveries := range restored {
		c.queue.mu.Lock()
		c.unacked.restore(deliveries)
		c.queue.mu.Unlock()
		if c.bundle != nil {
			c.bundle.restore(c, deliveries)
			s.touch(c.bundle.whole)
		}
	}
}

func (s *Session) giveBack(c *Consumer, answers []heldAnswer) {
	s.relyOn(c.queue)
	for _, a := range answers {
		c.queue.giveBack(a.delivery.entry, s.Now())
	}
}

// Rollback drops a transaction's sends, and fails the deliveries that it answered.
func (s *Session) Rollback(tx *Transaction) {
	for _, a := range tx.abroad {
		s.answerAbroad(heldAnswer{a.consumer, a.delivery, Failed})
	}
	var dead []*deadLetter
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		for _, a := range answers {
			dead = s.fail(dead, c, a.delivery.entry, Failed)
		}
	})
	s.bury(dead)
}

// conclude closes a transaction. It passes each run of one consumer's answers to
// do, under the lock of that consumer's queue.
func (s *Session) conclude(tx *Transaction, do func(*Consumer, []heldAnswer)) {
	forEachConsumer(tx.answers, func(c *Consumer, answers []heldAnswer) {
		c.queue.mu.Lock()
		c.queue.inTransactions -= len(answers)
		do(c, answers)
		c.queue.mu.Unlock()
		s.touch(c)
	})
	w := s.currentWork()
	w.pinned, w.reserved = append(w.pinned, tx.pinned...), append(w.reserved, tx.reserved...)
	s.uncommitted -= tx.bytes
	s.broker.memory.uncommitted.Add(-tx.bytes)
	delete(s.transactions, tx)
	*tx = Transaction{}
}

// forEachConsumer calls do with each run of one consumer's answers.
func forEachConsumer(answers []heldAnswer, do func(*Consumer, []heldAnswer)) {
	for len(answers) > 0 {
		c, run := answers[0].consumer, 1
		for run < len(answers) && answers[run].consumer == c {
			run++
		}
		do(c, answers[:run])
		answers = answers[run:]
	}
}
