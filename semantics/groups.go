package semantics

// The properties of message groups (§3.5.9).
const (
	PropertyGroupID  = "JMSXGroupID"
	PropertyGroupSeq = "JMSXGroupSeq"
)

// maxReserved bounds the messages of one queue that wait for their group's consumer.
// At the bound, the queue reads no further until some have gone.
const maxReserved = 100_000

// groups keep the messages of each JMSXGroupID with one consumer at a time, in order.
// When memory is short, a group with nothing under way is forgotten, and may then
// go to another consumer.
type groups struct {
	byKey map[uint64]*group
	// byAge has them all, those to be forgotten first.
	byAge []*group
	// free have messages waiting, and no owner.
	free     heap[listing]
	reserved int
	// moved says that messages have become another consumer's since dispatch looked.
	moved bool
	// split says that some group is one of a selector's own; see groupFor.
	split bool
}

type group struct {
	key   uint64
	owner *seat
	// out counts the messages that are taken or resting.
	out, resting int32
	// waiting are the reserved messages, of which live have not expired since.
	waiting heap[*entry]
	live    int32
	used    bool
	// listed says that the group's latest listing, which has this ticket, stands.
	listed bool
	ticket uint32
}

// listing puts a group that can give a message in line, for its owner or for anyone.
type listing struct {
	group  *group
	ticket uint32
}

// seat is how groups refer to a consumer, so that it can leave them all at once.
type seat struct{ consumer *Consumer }

func (g *group) consumer() *Consumer {
	if g.owner == nil {
		return nil
	}
	return g.owner.consumer
}

// blocked says that a message waits for a retry, or that a former owner still has one.
func (g *group) blocked() bool { return g.resting > 0 || g.out > 0 && g.consumer() == nil }
func (g *group) idle() bool    { return g.out == 0 && g.live == 0 }

// groupAllows reports whether c may have e now. If not, e is reserved.
func (q *queue) groupAllows(c *Consumer, e *entry) bool {
	g := e.group
	if g == nil {
		if q.sole && q.resting.count+q.groups.reserved == 0 {
			return true
		}
		g = q.groupFor(c, e)
		if owner := g.consumer(); g.blocked() || owner != nil && owner != c || g.waiting.leads(e.rank()) {
			q.reserve(g, e)
			return false
		}
	}
	q.take(e)
	e.group = g
	g.out++
	if g.consumer() == nil {
		if c.seat == nil {
			c.seat = &seat{c}
		}
		g.owner, g.listed = c.seat, false
	}
	if closesGroup(e.message) {
		g.owner, g.listed = nil, false
	}
	q.list(g)
	return true
}

func closesGroup(m *Message) bool {
	var room [24]byte
	return string(m.property(PropertyGroupSeq).AppendText(room[:0])) == "-1"
}

func (q *queue) reserve(g *group, e *entry) {
	e.state, e.group = reserved, g
	g.waiting.push(e.rank(), e)
	g.live++
	q.groups.reserved++
	q.list(g)
}

// unreserve is for an entry that is being taken, in its turn or because it has expired.
func (q *queue) unreserve(e *entry) {
	g := e.group
	e.group = nil
	q.groups.reserved--
	if g.live--; g.live == 0 {
		g.waiting = emptied(g.waiting)
	} else if len(g.waiting) > 2*int(g.live)+shortLane {
		stale := g.waiting
		g.waiting = nil
		for _, slot := range stale {
			if slot.value.group == g && slot.value.state == reserved {
				g.waiting.push(slot.rank, slot.value)
			}
		}
	}
}

// list puts a group in line, if it can give a message.
func (q *queue) list(g *group) {
	if g.listed || g.live == 0 || g.blocked() || q.ended != nil {
		return
	}
	line := &q.groups.free
	if owner := g.consumer(); owner != nil {
		line = &owner.groups
	}
	g.listed, q.groups.moved = true, true
	g.ticket++
	line.push(g.waiting[0].rank, listing{g, g.ticket})
}

func (l listing) withdraw() (stood bool) {
	if stood = l.group.listed && l.group.ticket == l.ticket; stood {
		l.group.listed = false
	}
	return stood
}

// nextReserved returns the first message of the first group in a line, or nil if c cannot have it.
func (q *queue) nextReserved(c *Consumer, line *heap[listing], now int64) *entry {
	first := line.pop()
	g := first.group
	if !first.withdraw() || g.live == 0 || g.blocked() {
		return nil
	}
	switch e := g.waiting.pop(); {
	case e.state != reserved || e.group != g:
	case e.message.expired(now):
		q.expire(e)
	case g.consumer() != c && !c.wants(e):
		q.offer(e)
		q.disband(g)
	default:
		return e
	}
	q.list(g)
	return nil
}

// disband returns a group's waiting messages to the lanes.
func (q *queue) disband(g *group) {
	waiting := g.waiting
	g.waiting, q.groups.moved = nil, true
	for _, slot := range waiting {
		if slot.value.state == reserved && slot.value.group == g {
			q.offer(slot.value)
		}
	}
}

// holdGroupBack is for a message that starts to rest.
func (q *queue) holdGroupBack(e *entry) {
	if e.group == nil {
		e.group = q.group(groupKey(e.message))
		e.group.out++
	}
	e.group.resting++
}

// leaveGroup follows the end of a message that was out, or its return to the lanes.
func (q *queue) leaveGroup(e *entry) {
	if g := e.group; g != nil {
		e.group = nil
		g.out--
		q.list(g)
	}
}

// vacate frees a consumer's groups. Each goes to another once nothing of it is out.
func (q *queue) vacate(c *Consumer) {
	if c.seat != nil {
		c.seat.consumer, c.seat = nil, nil
	}
	for _, slot := range c.groups {
		if slot.value.withdraw() {
			q.list(slot.value.group)
		}
	}
	c.groups = nil
}
