package amqp

import (
	"time"

	"jmsgate/gateway/amqp/codec"
)

// All that the reader has to say goes through the session as receipts, so it comes in
// order, and after what went before is durable. A receipt is whole frames, or errandMark.
var errandMark = []byte{0}

func (c *connection) reply(frames []byte) {
	c.confirmAccepted()
	c.session.Confirm(frames)
}

// later has the writer run an errand in its turn, for what needs the writer's own state.
func (c *connection) later(errand func(*writer)) {
	c.mu.Lock()
	c.errands = append(c.errands, errand)
	c.mu.Unlock()
	c.reply(errandMark)
}

func (c *connection) nextErrand() func(*writer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	errand := c.errands[0]
	c.errands[0], c.errands = nil, c.errands[1:]
	return errand
}

var acceptedState = codec.NewComposite(codec.Accepted)

// acceptance is a run of accepted messages, which one disposition will answer.
type acceptance struct {
	// producer is nil if there is no run.
	producer    *producer
	transaction *transaction
	first, last uint32
	// due is set while the answer is held back.
	due   time.Time
	frame []byte
}

func (c *connection) accept(p *producer, id uint32, tx *transaction) {
	a := &c.acceptance
	if a.producer != p || a.transaction != tx || a.last+1 != id || id == 0 {
		c.confirmAccepted()
		a.producer, a.transaction, a.first = p, tx, id
	}
	a.last, a.due = id, time.Time{}
}

func (c *connection) confirmAccepted() {
	a := &c.acceptance
	if a.producer == nil {
		return
	}
	state := acceptedState
	if a.transaction != nil {
		state = a.transaction.accepted
	}
	a.frame = a.producer.appendDisposition(a.frame[:0], a.first, a.last, state)
	a.producer, a.transaction = nil, nil
	c.session.Confirm(a.frame)
}

// holdAnswers is how long after the last of them the sends of a transaction may go unanswered.
const holdAnswers = 20 * time.Millisecond

// confirmUnlessHeld answers the messages of a read, unless their client has shown that it commits
// without waiting for that, which saves a write for each read. It then says when the answer is due.
func (c *connection) confirmUnlessHeld() (due time.Time, held bool) {
	a := &c.acceptance
	if a.transaction != nil && a.transaction.coordinator.commitsAhead {
		now := time.Now()
		if a.due.IsZero() {
			a.due = now.Add(holdAnswers)
		}
		if now.Before(a.due) {
			return a.due, true
		}
		a.transaction.coordinator.commitsAhead = false
	}
	c.confirmAccepted()
	return due, false
}
