package semantics

import "fmt"

// maxResting bounds the messages of one queue that wait for a retry. At the bound,
// the queue reads no further until some are due.
const maxResting = 100_000

// unburiedMillis is how long a dead letter that could not be moved stays out of the way,
// so that consumers can drain the rest of a full disk.
const unburiedMillis = 30_000

// restingEntries wait in their places for the time of their next delivery.
type restingEntries struct {
	// byTime may still list entries that have expired or been acknowledged since.
	byTime heap[*entry]
	count  int
}

// giveBack returns a taken message to the queue, without blame.
func (q *queue) giveBack(e *entry, now int64) {
	if q.ended != nil {
		return
	}
	if e.fate = acknowledged; e.message.expired(now) {
		q.expire(e)
		return
	}
	q.expectExpiry(e.message)
	if e.attempts != (Attempts{}) {
		q.mark(e)
	}
	if e.attempts.RetryAt > now {
		q.rest(e)
	} else {
		q.offer(e)
	}
}

func (q *queue) policyOf(m *Message) Policy {
	if q.name.Kind == Topic {
		// A subscription's pattern may span several rules.
		return q.broker.settings.policyFor(m.destination())
	}
	return *q.policy.get()
}

// fail counts a failed delivery, and returns the message to the queue. If it is
// to be a dead letter instead, fail returns that, for the caller to move.
func (q *queue) fail(e *entry, giveUp bool, now int64) *deadLetter {
	if q.ended != nil {
		return nil
	}
	policy, m := q.policyOf(e.message), e.message
	e.attempts.Failures++
	if !m.isDeadLetter() && !m.expired(now) {
		to := policy.DeadLetterOf(m.destination())
		e.attempts.RetryAt = now + unburiedMillis // matters only if the move fails
		e.fate = buried
		if giveUp {
			return &deadLetter{q, e, m, to, "rejected by a consumer"}
		}
		if int64(e.attempts.Failures) >= int64(policy.MaxDeliveries) {
			return &deadLetter{q, e, m, to, fmt.Sprintf("max_deliveries reached: %d deliveries failed", e.attempts.Failures)}
		}
	}
	e.attempts.RetryAt = 0
	if delay := policy.retryDelay(e.attempts.Failures); delay > 0 {
		e.attempts.RetryAt = DeliveryTimeAfter(now, delay.Milliseconds())
	}
	q.giveBack(e, now)
	return nil
}

func (q *queue) rest(e *entry) {
	if e.state = resting; e.message.grouped() {
		q.holdGroupBack(e)
	}
	if q.held > q.broker.memory.bodyShare/4 {
		q.shedBody(e, smallBody)
	}
	q.resting.count++
	q.resting.byTime.push(rank{e.attempts.RetryAt, int64(e.handle.Position)}, e)
	q.wakeAt(e.attempts.RetryAt)
}

func (q *queue) wakeResting(now int64) {
	for r := &q.resting; len(r.byTime) > 0; {
		at := r.byTime[0].rank.major
		if at > now {
			q.wakeAt(at)
			return
		}
		if e := r.byTime.pop(); e.state == resting && e.attempts.RetryAt == at {
			q.offer(e)
		}
	}
}
