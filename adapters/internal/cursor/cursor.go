// Package cursor records which positions of a log are acknowledged: all those
// below a floor and, past it, the ones set in fixed-size bitmap pages or in runs of
// full pages. It does no I/O, and tells its owner which parts need writing.
package cursor

// Cursor is not safe for concurrent use. In its zero value nothing is acknowledged.
type Cursor struct {
	floor      uint64
	savedFloor uint64
	pastFloor  uint64 // the positions in pages and runs; none is at or below the floor
	pages      map[uint64]*page
	runs       []run // in order; none shares a position with a page
	changed    []*page
	obsolete   []uint64 // the starts of stored pages and runs that a run or the floor has taken in
	recent     *page    // spares neighbouring positions the map
}

// Floor is the first position that is not acknowledged.
func (c *Cursor) Floor() uint64 { return c.floor }

// Count is the number of acknowledged positions, those below the floor included.
func (c *Cursor) Count() uint64 { return c.floor + c.pastFloor }

// End is one past the highest acknowledged position. It visits every page.
func (c *Cursor) End() uint64 {
	end := c.floor
	if len(c.runs) > 0 {
		end = c.runs[len(c.runs)-1].to
	}
	for _, p := range c.pages {
		if p.count > 0 {
			end = max(end, p.end())
		}
	}
	return end
}

// Acked reports whether a position is acknowledged.
func (c *Cursor) Acked(position uint64) bool {
	if position < c.floor {
		return true
	}
	if p := c.find(position); p != nil {
		return p.has(position)
	}
	return c.inRun(position)
}

// NextPending is the first position at or after from that is not acknowledged.
func (c *Cursor) NextPending(from uint64) uint64 {
	position := max(from, c.floor)
	for {
		if p := c.find(position); p != nil {
			if position = p.nextClear(position); position < p.limit() {
				return position
			}
		} else if past := c.pastRun(position); past > position {
			position = past
		} else {
			return position
		}
	}
}

// Ack acknowledges a position, and reports whether that is news.
func (c *Cursor) Ack(position uint64) bool {
	if position <= c.floor {
		if position < c.floor {
			return false
		}
		c.raiseFloor(position + 1)
		return true
	}
	if c.Acked(position) {
		return false
	}
	p := c.findOrAdd(position)
	p.set(position)
	c.pastFloor++
	c.noteChange(p)
	return true
}

// AckRange acknowledges the positions from from up to but not including to, such
// as a gap in a log. A range that reaches down to the floor may be of any length;
// any other takes a page for every PageSize positions, until the next Save.
func (c *Cursor) AckRange(from, to uint64) {
	if from <= c.floor {
		if to > c.floor {
			c.raiseFloor(to)
		}
		return
	}
	for from = c.pastRun(from); from < to; from = c.pastRun(PageStart(from) + PageSize) {
		p := c.findOrAdd(from)
		if added := p.setRange(from, min(to, p.limit())); added > 0 {
			c.pastFloor += added
			c.noteChange(p)
		}
	}
}

// raiseFloor moves the floor to the first pending position at or after to.
func (c *Cursor) raiseFloor(to uint64) {
	if c.pastFloor == 0 {
		c.floor = to
		return
	}
	from := c.floor
	c.floor = c.NextPending(to)
	c.dropPassedRuns()
	if (c.floor-from)/PageSize > uint64(len(c.pages)) {
		for _, p := range c.pages {
			c.clearBelowFloor(p)
		}
		return
	}
	for start := PageStart(from); start < c.floor; start += PageSize {
		if p := c.find(start); p != nil {
			c.clearBelowFloor(p)
		}
	}
}

// clearBelowFloor asks for a write only when the page can go: Restore ignores
// stored bits below the floor.
func (c *Cursor) clearBelowFloor(p *page) {
	if p.start >= c.floor {
		return
	}
	c.pastFloor -= p.clearBelow(min(c.floor, p.limit()))
	if p.count == 0 {
		c.noteChange(p)
	}
}

func (c *Cursor) find(position uint64) *page {
	start := PageStart(position)
	if c.recent == nil || c.recent.start != start {
		c.recent = c.pages[start]
	}
	return c.recent
}

func (c *Cursor) findOrAdd(position uint64) *page {
	p := c.find(position)
	if p == nil {
		if c.pages == nil {
			c.pages = map[uint64]*page{}
		}
		p = &page{start: PageStart(position)}
		c.pages[p.start] = p
	}
	return p
}

func (c *Cursor) noteChange(p *page) {
	if !p.changed {
		p.changed = true
		c.changed = append(c.changed, p)
	}
}

// Pending counts the positions from from up to but not including to that are not
// acknowledged. It visits every page.
func (c *Cursor) Pending(from, to uint64) uint64 {
	if from = max(from, c.floor); from >= to {
		return 0
	}
	pending := to - from
	for _, p := range c.pages {
		pending -= p.countRange(max(from, p.start), min(to, p.limit()))
	}
	for _, r := range c.runs[c.runAfter(from):c.runAfter(c.pastRun(to))] {
		pending -= min(to, r.to) - max(from, r.from)
	}
	return pending
}
