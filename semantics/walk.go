package semantics

import "context"

// picker is a compiled Selection.
type picker struct {
	filter *filter
	id     string
}

func (s Selection) compile() (picker, error) {
	wanted, err := parseSelector(s.Selector)
	return picker{wanted, s.ID}, err
}

func (p picker) picks(m *Message) bool {
	return (p.id == "" || string(m.ID()) == p.id) && p.filter.Matches(m)
}

// walk takes an operator's action through a visited queue, a page at a time. It
// changes nothing but what a lane would: it drops the expired.
type walk struct {
	queue  *queue
	picker picker
	next   Position
	// end, unless 0, is the first position that the walk leaves out.
	end Position
	// skip is the number of messages at the start that are not met.
	skip int64
	// extent keeps quick senders from making the walk endless.
	extent *browse
	// verified says that the backend has answered since the walk first found the end.
	verified, finished bool
	Progress
}

// met is a picked message. Its entry is nil unless the queue has it in memory.
type met struct {
	stored *Entry
	entry  *entry
}

func (m met) inFlight() bool { return m.entry != nil && m.entry.state == taken }

func (m met) view(now int64) MessageView {
	v := MessageView{Message: m.stored.Message, State: Waiting, Attempts: m.stored.Attempts}
	if m.entry != nil {
		v.Attempts = m.entry.attempts
	}
	switch {
	case m.inFlight():
		v.State = InFlight
	case v.Attempts.RetryAt > now:
		v.State = Resting
	case m.entry != nil && m.entry.state == reserved:
		v.State = HeldForGroup
	}
	return v
}

func (q *queue) newWalk(p picker) (*walk, error) {
	extent, err := q.stored.newBrowse()
	if err != nil {
		return nil, err
	}
	return &walk{queue: q, picker: p, extent: extent, Progress: Progress{Total: extent.left}}, nil
}

// step reads a page, and calls meet under the queue's lock for each picked message. If
// that returns false, the next step starts with the same message.
func (w *walk) step(ctx context.Context, meet func(met) bool) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	q, atEnd := w.queue, false
	err := q.request(w.next, func(page Page, now int64) { atEnd = w.absorb(page, now, meet) && !page.More })
	if err == nil && atEnd && !w.finished {
		// A backend that is out of reach may say that there is no more.
		if w.finished = w.verified || !q.stored.backend.traits.Shared; !w.finished {
			_, err = q.stored.store.Stat()
			w.verified = true
		}
	}
	if err != nil {
		return errorOf(ErrUnavailable, "cannot read %s: %w", q.stored, err)
	}
	return nil
}

func (w *walk) toEnd(ctx context.Context, meet func(met) bool) (err error) {
	for err == nil && !w.finished {
		err = w.step(ctx, meet)
	}
	return err
}

// absorb reports whether it came to the end of the page.
func (w *walk) absorb(page Page, now int64, meet func(met) bool) bool {
	q := w.queue
	for i := range page.Entries {
		stored := &page.Entries[i]
		if w.next = stored.Position; w.isPast(stored) {
			w.finished = true
			return false
		}
		if e := q.entries.get(stored.Position); q.isLive(stored, e, now) && w.Scanned >= w.skip && w.picker.picks(stored.Message) && !meet(met{stored, e}) {
			return false
		}
		w.Scanned++
	}
	w.next = page.Next
	return true
}

func (w *walk) isPast(stored *Entry) bool {
	if w.end != 0 {
		return stored.Position >= w.end
	}
	return w.Scanned >= w.extent.left && stored.Message.waitsSince() > w.extent.since
}

func (q *queue) isLive(stored *Entry, e *entry, now int64) bool {
	switch {
	case e != nil && e.state >= taken:
		return e.state == taken
	case q.expiry.backedUp() && stored.Message.expired(now):
		q.expectExpiry(stored.Message)
		return false
	}
	return !q.dropIfDead(stored, e, now)
}

// request has the feeder read a page, and waits. Only the feeder can tell what a page is worth; see queue.forget.
func (q *queue) request(from Position, absorb func(page Page, now int64)) error {
	outcome := make(chan error, 1)
	q.locked(func() {
		if q.ended != nil {
			outcome <- q.ended
			return
		}
		q.feeder.requests = append(q.feeder.requests, func() { outcome <- q.read(from, absorb) })
		q.feed()
	})
	return <-outcome
}

// seize takes a message that is not in flight, as a consumer would.
func (q *queue) seize(m met) *entry {
	e := m.entry
	if e == nil {
		e = q.admit(&Entry{m.stored.Handle, m.stored.Message.withoutBody(), m.stored.Attempts}, false)
	}
	q.take(e)
	return e
}

// waitsSince is when the message could first be delivered, or 0 if it does not say.
func (m *Message) waitsSince() int64 { return max(m.timeAt(atTimestamp), m.deliveryTime()) }
