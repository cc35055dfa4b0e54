package semantics

const expiredReason = "expired"

// maxUnwrittenExpiries keeps a sweep from outrunning the backend.
const maxUnwrittenExpiries = 16_384

// expiry destroys the expired messages of a queue (§7.8). Lanes drop those that
// they meet; a sweep, which is a lane that wants nothing, finds those that no
// consumer comes for.
type expiry struct {
	sweep     *lane
	unwritten int
	unlogged  int
	// dying are on their way to a dead-letter queue, while burying is set.
	dying   []*deadLetter
	burying bool
}

func (x *expiry) backedUp() bool { return x.unwritten >= maxUnwrittenExpiries }

func (q *queue) expire(e *entry) {
	e.fate = lapsed
	if policy := q.policyOf(e.message); policy.DeadLetterExpired {
		q.take(e)
		q.expiry.unwritten++
		q.expiry.dying = append(q.expiry.dying, &deadLetter{q, e, e.message, policy.DeadLetterOf(e.message.destination()), expiredReason})
		if !q.expiry.burying {
			q.expiry.burying = true
			q.broker.errands.run(q.buryExpired)
		}
		return
	}
	q.remove(e)
	if q.buffer == nil {
		q.changes.expired++
		q.expiry.unwritten++
	}
	q.expiry.unlogged++
}

func (q *queue) expectExpiry(m *Message) {
	if at := m.Expiration(); at != 0 && q.buffer == nil {
		q.stored.expectExpiry(at)
	}
}

func (q *queue) startSweep() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended == nil {
		q.expiry.sweep = q.newLane(nil)
		q.feed()
	}
	return q.ended
}

// finishSweep with incomplete set has the sweep made again.
func (q *queue) finishSweep(incomplete bool) {
	if q.expiry.sweep != nil {
		q.expiry.sweep = nil
		q.stored.sweepEnded(incomplete)
	}
	if q.expiry.unlogged > 0 {
		q.broker.log.Info("dropped expired messages", "destination", q.name.String(), "count", q.expiry.unlogged)
		q.expiry.unlogged = 0
	}
}
