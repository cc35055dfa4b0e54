package semantics

import (
	"errors"
	"slices"
)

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

// Expired counts the messages that have expired since the broker started.
func (b *Broker) Expired() int64 { return b.expired.Load() }

func (q *queue) expire(e *entry) {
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
	q.broker.expired.Add(1)
}

// buryExpired makes dead letters of the dying, a batch at a time.
func (q *queue) buryExpired() {
	for letters := q.takeDying(); len(letters) > 0; letters = q.takeDying() {
		settled, err := q.moveExpired(letters)
		stopped := false
		if err != nil {
			q.broker.log.Error("cannot move expired messages to a dead-letter queue; trying again", "destination", q.name.String(), "cause", err)
			stopped = !pause(q.broker.stop, claimPause)
		}
		q.mu.Lock()
		q.expiry.unwritten -= len(letters)
		q.mu.Unlock()
		switch {
		case stopped:
			return
		case err == nil:
			q.broker.expired.Add(int64(len(letters)))
			forEachQueue(settled, func(q *queue, e *entry) {
				q.freeBacklog()
				q.settled(e)
			})
		case errors.Is(err, ErrRefused):
			unsettle(settled)
		default:
			resolve(settled)
		}
	}
}

func (q *queue) takeDying() []*deadLetter {
	q.mu.Lock()
	defer q.mu.Unlock()
	x, count := &q.expiry, 0
	if q.ended != nil && q.buffer == nil {
		x.dying = nil // they are still in the store
	}
	for bytes := int64(0); count < len(x.dying) && bytes < maxWorkBytes; count++ {
		bytes += x.dying[count].message.size()
	}
	letters := slices.Clone(x.dying[:count])
	x.dying, x.burying = slices.Delete(x.dying, 0, count), count > 0
	return letters
}

func (q *queue) moveExpired(letters []*deadLetter) (settled []settlement, err error) {
	w := newWork()
	defer w.recycle()
	for _, letter := range letters {
		if settled = append(settled, settlement{q, letter.entry}); err == nil {
			err = letter.addTo(w)
		}
		if q.buffer == nil {
			w.plan.ack(q.stored.backend, q.source, letter.entry.handle)
		}
	}
	if err != nil {
		return settled, errorOf(ErrRefused, "%w", err)
	}
	return settled, w.applyNow()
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
