package semantics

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
	found, err := q.takeHeld(c, a.Held)
	q.mu.Lock()
	defer q.mu.Unlock()
	for i, e := range found {
		if e != nil {
			e.attempts.Deliveries = a.Held[i].Count - 1
			c.stage(e, a.Held[i].Tag)
		}
	}
	g.passed, c.staged = c.staged, nil
	return err
}

// takeHeld returns an entry for each holding that the store still has.
func (q *queue) takeHeld(c *Consumer, held []Holding) ([]*entry, error) {
	found, wanted := make([]*entry, len(held)), map[string][]int{}
	for i, h := range held {
		wanted[string(h.Identity)] = append(wanted[string(h.Identity)], i)
	}
	for page := (Page{More: true}); page.More && len(wanted) > 0; {
		var err error
		if page, err = q.source.Read(page.Next, pageBytes); err != nil {
			return found, err
		}
		q.mu.Lock()
		for i := 0; i < len(page.Entries) && q.ended == nil; i++ {
			stored := &page.Entries[i]
			id := string(stored.Message.identity())
			places := wanted[id]
			if len(places) == 0 || q.entries.get(stored.Position) != nil {
				continue
			}
			e := q.admit(stored, !page.Detached)
			if e.message.grouped() {
				q.groupAllows(c, e)
			}
			q.take(e)
			if found[places[0]], wanted[id] = e, places[1:]; len(places) == 1 {
				delete(wanted, id)
			}
		}
		q.mu.Unlock()
	}
	return found, nil
}
