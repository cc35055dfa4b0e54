package semantics

// answerOverhead is the memory that one outcome takes until it is stored.
const answerOverhead = 64

// Transaction gathers sends and outcomes in memory. Nothing of it reaches the
// backend or another client before Commit, which stores all of it or none (§6.2.7).
type Transaction struct {
	memory  *memory
	sends   []heldSend
	answers []heldAnswer
	bytes   int64
}

type heldSend struct {
	route   route
	message *Message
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
	tx := &Transaction{memory: s.broker.memory}
	s.transactions[tx] = struct{}{}
	return tx, nil
}

func (tx *Transaction) addSend(r route, m *Message) error {
	tx.sends = append(tx.sends, heldSend{r, m})
	return tx.grow(m.footprint())
}

func (tx *Transaction) addAnswers(c *Consumer, covered []delivery, outcome Outcome) error {
	for _, d := range covered {
		tx.answers = append(tx.answers, heldAnswer{c, d, outcome})
	}
	return tx.grow(int64(len(covered)) * (answerOverhead + messageOverhead))
}

func (tx *Transaction) grow(bytes int64) error {
	tx.bytes += bytes
	// Small transactions go on while a large one has used up the share.
	const alwaysAllowed = 64 << 10
	if limit := tx.memory.uncommittedShare; tx.memory.uncommitted.Add(bytes) > limit && tx.bytes > alwaysAllowed {
		return errorOf(ErrLimit, "the transaction holds %d bytes, and all open transactions may hold %d; commit sooner, or raise limits.memory",
			tx.bytes, limit)
	}
	return nil
}

// Commit applies all of a transaction, or none.
func (s *Session) Commit(tx *Transaction) {
	plan := &s.currentWork().plan
	plan.atomic, plan.transactional = true, true
	for i := range tx.sends {
		s.launch(&tx.sends[i].route, tx.sends[i].message)
	}
	var dead []*deadLetter
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		for _, a := range answers {
			if a.outcome == Accepted {
				s.settle(c.queue, a.delivery.entry)
			} else {
				dead = s.fail(dead, c.queue, a.delivery.entry, a.outcome)
			}
		}
	})
	s.bury(dead)
}

// Abort drops a transaction's sends, and leaves the deliveries that it answered
// outstanding on their consumers.
func (s *Session) Abort(tx *Transaction) {
	restored := map[*Consumer][]delivery{}
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		for _, a := range answers {
			if c.closed {
				s.relyOn(c.queue)
				c.queue.giveBack(a.delivery.entry, s.Now())
			} else {
				restored[c] = append(restored[c], a.delivery)
			}
		}
	})
	for c, deliveries := range restored {
		c.queue.mu.Lock()
		c.unacked.restore(deliveries)
		c.queue.mu.Unlock()
	}
}

// Rollback drops a transaction's sends, and fails the deliveries that it answered.
func (s *Session) Rollback(tx *Transaction) {
	var dead []*deadLetter
	s.conclude(tx, func(c *Consumer, answers []heldAnswer) {
		for _, a := range answers {
			dead = s.fail(dead, c.queue, a.delivery.entry, Failed)
		}
	})
	s.bury(dead)
}

// conclude closes a transaction. It passes each run of one consumer's answers to
// do, under the lock of that consumer's queue.
func (s *Session) conclude(tx *Transaction, do func(*Consumer, []heldAnswer)) {
	for answers := tx.answers; len(answers) > 0; {
		c, run := answers[0].consumer, 1
		for run < len(answers) && answers[run].consumer == c {
			run++
		}
		c.queue.mu.Lock()
		c.queue.inTransactions -= run
		do(c, answers[:run])
		c.queue.mu.Unlock()
		s.touch(c.queue)
		answers = answers[run:]
	}
	tx.memory.uncommitted.Add(-tx.bytes)
	delete(s.transactions, tx)
	*tx = Transaction{}
}
