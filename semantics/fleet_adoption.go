package semantics

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	// searchWait bounds the search for one proxy's messages. A backend may take a moment to
	// get them back from the last owner, and one that is gone would have the whole store read.
	searchWait = 3 * time.Second
	// longestSearch includes the time in which the backend has more, and cannot show it yet.
	longestSearch = 3 * searchWait
	// maxIndexed bounds the messages that a tenure remembers for other proxies' searches.
	maxIndexed = 200_000
)

// heldIndex has the first messages of a store by identity, so that many proxies read them once.
type heldIndex struct {
	mu      sync.Mutex
	next    Position
	entries map[string]Entry
}

// adopt finds in the store the messages that the guest's proxy holds, and makes them the guest's
// deliveries under their old tags. Those whose acknowledgement may have been lost are dropped if they come.
func (g *guest) adopt(a *Attachment) error {
	c := g.consumer
	q := c.queue
	if len(a.Accepted) > 0 {
		if err := q.stored.backend.applyNow(q.stored.doom(doomedPrefix+randomName(), a.Accepted)); err != nil {
			return err
		}
	}
	found, err := q.tenure.index.find(q.source, a.Held)
	q.mu.Lock()
	defer q.mu.Unlock()
	if err = cmp.Or(err, q.ended); err != nil {
		return err
	}
	for _, h := range a.Held {
		if e := q.takeHeld(c, found[string(h.Identity)]); e != nil {
			e.attempts.Deliveries = h.Count - 1
			c.stage(e, h.Tag)
		} else {
			g.missing = append(g.missing, h.Tag)
		}
	}
	g.passed, c.staged = c.staged, nil
	slices.SortStableFunc(q.exclusives, func(a, b *Consumer) int { return cmp.Compare(a.since, b.since) })
	q.electExclusive()
	return nil
}

// takeHeld returns nil if the message was not found, or another has it.
func (q *queue) takeHeld(c *Consumer, stored Entry) *entry {
	if stored.Message == nil {
		return nil
	}
	e := q.entries.get(stored.Position)
	if e == nil {
		e = q.admit(&stored, false)
	} else if e.state >= taken {
		return nil
	}
	if e.message.grouped() && e.state == ready {
		q.groupAllows(c, e)
	}
	q.take(e)
	return e
}

func (x *heldIndex) find(source Source, held []Holding) (found map[string]Entry, err error) {
	began, wait, wanted := time.Now(), searchWait, map[string]bool{}
	for _, h := range held {
		wanted[string(h.Identity)] = true
	}
	found = map[string]Entry{}
	for from := x.take(wanted, found); len(wanted) > 0 && time.Since(began) < wait; from = max(from, x.take(wanted, found)) {
		page, err := source.Read(from, pageBytes)
		if err != nil {
			return nil, err
		}
		x.add(from, page, wanted, found)
		if page.More && len(page.Entries) == 0 {
			wait = min(time.Since(began)+searchWait, longestSearch)
		}
		if from = page.Next; !page.More && len(wanted) > 0 {
			time.Sleep(ownerPause / 2)
		}
	}
	return found, nil
}

// take moves what the index has from wanted to found, and returns where the index ends.
func (x *heldIndex) take(wanted map[string]bool, found map[string]Entry) Position {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id := range wanted {
		if e, ok := x.entries[id]; ok {
			found[id] = e
			delete(wanted, id)
		}
	}
	return x.next
}

// add takes a page that was read at from.
func (x *heldIndex) add(from Position, page Page, wanted map[string]bool, found map[string]Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	indexing := from <= x.next && len(x.entries) < maxIndexed
	if indexing {
		x.next = max(x.next, page.Next)
	}
	for _, e := range page.Entries {
		id := string(e.Message.identity())
		if _, known := x.entries[id]; !wanted[id] && (known || !indexing) {
			continue
		}
		if e.Message = e.Message.withoutBody(); wanted[id] {
			found[id] = e
			delete(wanted, id)
		} else {
			x.entries[id] = e
		}
	}
}
