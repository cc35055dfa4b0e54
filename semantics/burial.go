package semantics

import "slices"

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
		if stopped {
			return
		}
		concludeMove(settled, err)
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
