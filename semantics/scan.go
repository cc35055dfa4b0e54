package semantics

const (
	// fewLanes are tested one by one, which is then quicker than their index.
	fewLanes = 8
	// arrivalsAtOnce is how far new messages may take a lane past its room.
	arrivalsAtOnce = 512
)

// scan shows one stretch of the store to all the lanes that have come to it. So a
// thousand selectors on a backlog read it once between them, and with the index a
// message costs what its matches do.
type scan struct {
	lanes   []*lane
	matches []*lane
}

// Arrived implements Watcher. Lanes that have kept up take the messages at once.
func (q *queue) Arrived(fresh []Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return
	}
	if q.feeder.arrivals++; q.tenure.isGathering() {
		fresh = nil
	}
	var end Position
	if len(fresh) > 0 {
		end = fresh[len(fresh)-1].Position + 1
	}
	for rest, now := fresh, nowMillis(); len(rest) > 0; {
		n := min(len(rest), arrivalsAtOnce)
		next := rest[n-1].Position + 1
		if q.gatherLanes(rest[0].Position, next); len(q.scan.lanes) > 0 {
			q.show(rest[:n], next, false, now)
		}
		rest = rest[n:]
	}
	for _, l := range q.lanes {
		// Without the messages a lane cannot know of a backlog, and its consumers need not wait.
		l.unread = len(fresh) == 0 || l.next < end
		l.behind = l.unread && (l.behind || len(fresh) > 0)
	}
	q.scan.lanes = emptied(q.scan.lanes)
	q.advance()
}

// gatherLanes picks the lanes that want more, and have come to between from and next.
func (q *queue) gatherLanes(from, next Position) {
	q.scan.lanes = q.scan.lanes[:0]
	for _, l := range q.lanes {
		if from <= l.next && l.next <= next && l.consumers > 0 && q.hasRoom(l) {
			q.scan.lanes = append(q.scan.lanes, l)
		}
	}
}

// absorbPage takes the result of a Read for one lane. stale says that messages arrived meanwhile.
func (q *queue) absorbPage(reader *lane, from Position, page Page, stale bool, now int64) {
	q.gatherLanes(from, page.Next)
	sweep := q.expiry.sweep
	swept := sweep != nil && from <= sweep.next && sweep.next <= page.Next
	q.show(page.Entries, page.Next, !page.Detached, now)
	for _, l := range q.scan.lanes {
		l.unread = page.More || stale
		l.behind = page.More || l.behind && stale && l != reader
		if !page.More && !page.Partial {
			q.forgetDoomed(l)
		}
		if !page.More && q.feeder.reads >= l.endWanted {
			l.endWanted = 0
		}
		if l.browse != nil && l == reader {
			l.browse.passed(page.Entries, page.More)
		}
	}
	q.scan.lanes = emptied(q.scan.lanes)
	if swept {
		if sweep.next = page.Next; !page.More && (!stale || reader == sweep) {
			q.finishSweep(false)
		}
	}
}

// show takes the gathered lanes through some messages, and on to next.
func (q *queue) show(entries []Entry, next Position, shared bool, now int64) {
	for _, l := range q.scan.lanes {
		l.scanning = true
	}
	waiting := 0
	for i := range entries {
		stored := &entries[i]
		if e := q.entries.get(stored.Position); e == nil || e.state < taken {
			if !q.dropIfDead(stored, e, now) {
				q.place(stored, e, shared, now)
				waiting++
			}
		}
	}
	for _, l := range q.scan.lanes {
		if l.next < next {
			l.misses += waiting
		}
		l.next, l.scanning = next, false
	}
}

// dropIfDead removes a message that has expired, or that the journal has acknowledged.
func (q *queue) dropIfDead(stored *Entry, e *entry, now int64) bool {
	expired := stored.Message.expired(now)
	if !expired && !q.stored.doomed.take(stored.Message) {
		q.expectExpiry(stored.Message)
		return false
	}
	if e == nil {
		e = q.admit(&Entry{Handle: stored.Handle, Message: stored.Message.withoutBody()}, false)
	}
	if expired {
		q.expire(e)
	} else {
		q.remove(e)
	}
	return true
}

// place adds a waiting message to each gathered lane that wants it.
func (q *queue) place(stored *Entry, e *entry, shared bool, now int64) {
	for _, l := range q.lanesWanting(stored.Message, q.scan.lanes) {
		if !l.scanning || stored.Position < l.next {
			continue
		}
		l.misses-- // show counts every waiting message as one
		if e == nil {
			if e = q.admit(stored, shared); e.attempts.RetryAt > now {
				q.rest(e)
			}
		}
		if l.wants(e) {
			q.enqueue(l, e)
		}
	}
}

// lanesWanting returns those of some lanes that want m, and maybe other lanes that
// do. The result is valid until the next call.
func (q *queue) lanesWanting(m *Message, among []*lane) []*lane {
	matches := emptied(q.scan.matches)
	if len(among) > max(fewLanes, q.laneIndex.Unhashed()) {
		matches = q.laneIndex.AppendMatches(matches, m)
	} else {
		for _, l := range among {
			if l.filter.Matches(m) {
				matches = append(matches, l)
			}
		}
	}
	q.scan.matches = matches
	return matches
}
