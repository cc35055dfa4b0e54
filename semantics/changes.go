package semantics

// changes are the writes that a queue makes on its own account: delivery counts,
// expiries and automatic acknowledgements. No receipt waits for them, but they
// reach the backend before whatever a session hands in afterwards.
type changes struct {
	batch   Batch
	removed []*entry
	marked  []*entry
	expired int
}

func (q *queue) pendingChanges() *changes {
	if q.changes == nil {
		q.changes = &changes{}
	}
	return q.changes
}

// remove takes a message out of the queue for good.
func (q *queue) remove(e *entry) {
	q.take(e)
	if q.buffer != nil || q.ended != nil {
		q.settled(e)
		return
	}
	q.freeBacklog()
	c := q.pendingChanges()
	c.batch.Acks = append(c.batch.Acks, Ack{q.source, e.handle})
	c.removed = append(c.removed, e)
}

// mark stores the entry's attempts.
func (q *queue) mark(e *entry) {
	if q.buffer != nil {
		return
	}
	e.holders++
	c := q.pendingChanges()
	c.batch.Marks = append(c.batch.Marks, Mark{q.source, e.handle, e.attempts})
	c.marked = append(c.marked, e)
}

func (q *queue) applyChanges() {
	c := q.changes
	if c == nil {
		return
	}
	q.changes = nil
	q.stored.backend.Apply(&c.batch, func(err error) {
		if err != nil {
			// Memory and store now disagree, so the queue cannot go on.
			q.Lost(err)
			return
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, e := range c.removed {
			q.settled(e)
		}
		for _, e := range c.marked {
			q.unhold(e)
		}
		q.reportCounts()
		if q.expiry.unwritten -= c.expired; q.groups.moved {
			q.advance()
		}
		q.feed()
	})
}
