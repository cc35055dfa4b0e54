package semantics

import (
	"hash/maphash"
	"slices"
)

// The properties of message groups (§3.5.9).
const (
	PropertyGroupID  = "JMSXGroupID"
	PropertyGroupSeq = "JMSXGroupSeq"
)

// maxReserved bounds the messages of one queue that wait for their group's consumer.
// At the bound, the queue reads no further until some have gone.
const maxReserved = 100_000

var groupSeed = maphash.MakeSeed()

// groups keep the messages of each JMSXGroupID with one consumer at a time, in order.
// When memory is short, a group with nothing under way is forgotten, and may then
// go to another consumer.
type groups struct {
	byKey map[uint64]*group
	// byAge has them all, those to be forgotten first.
	byAge    []*group
	reserved int
	// moved says that messages have become another consumer's since dispatch looked.
	moved bool
}

type group struct {
	key   uint64
	owner *seat
	// members counts the entries that are with the owner, reserved for it, or resting.
	members, resting int32
	used             bool
	// held wait until the group is no longer blocked.
	held []*entry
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
func (g *group) blocked() bool { return g.resting > 0 || g.members > 0 && g.consumer() == nil }
func (g *group) idle() bool    { return g.members == 0 && len(g.held) == 0 }

// groupAllows reports whether c may have e now. If not, e is set aside.
func (q *queue) groupAllows(c *Consumer, e *entry) bool {
	if q.sole && q.resting.count == 0 {
		return true
	}
	g := e.group
	if g == nil {
		g = q.groupFor(c, e)
	}
	if g.blocked() || len(g.held) > 0 {
		q.setAside(e)
		g.held = append(g.held, e)
		q.leaveGroup(e)
		return false
	}
	if g.consumer() == nil {
		if c.seat == nil {
			c.seat = &seat{c}
		}
		g.owner = c.seat
	}
	joinGroup(g, e)
	if owner := g.consumer(); owner != c {
		q.setAside(e)
		owner.reserved.push(e.rank(), e)
		return false
	}
	if closesGroup(e.message) {
		g.owner = nil
	}
	return true
}

func closesGroup(m *Message) bool {
	var room [24]byte
	return string(m.property(PropertyGroupSeq).AppendText(room[:0])) == "-1"
}

func groupKey(m *Message) uint64 {
	id := m.property(PropertyGroupID)
	return maphash.Bytes(groupSeed, id.Text) ^ id.Bits
}

// groupFor finds the group of a message that c has met. Where the owner would never take
// the message, those that c's selector takes of that id are a group of their own.
func (q *queue) groupFor(c *Consumer, e *entry) *group {
	key := groupKey(e.message)
	if len(q.lanes) == 1 {
		return q.group(key)
	}
	ownKey := key ^ maphash.Comparable(groupSeed, c.lane)
	if g := q.groups.byKey[ownKey]; g != nil && (!g.idle() || g.consumer() != nil) {
		return q.group(ownKey)
	}
	g := q.group(key)
	if owner := g.consumer(); owner != nil && owner.lane != c.lane && (owner.skips(e) || !owner.lane.filter.Matches(e.message)) {
		return q.group(ownKey)
	}
	return g
}

func (q *queue) group(key uint64) *group {
	gs := &q.groups
	if g := gs.byKey[key]; g != nil {
		g.used = true
		return g
	}
	if gs.byKey == nil {
		gs.byKey = map[uint64]*group{}
	}
	before := len(gs.byAge)
	for tries := 0; tries < 4 && q.broker.memory.groupsAreShort(len(gs.byAge)); tries++ {
		oldest := gs.byAge[0]
		if gs.byAge[0], gs.byAge = nil, gs.byAge[1:]; oldest.used || !oldest.idle() {
			oldest.used, gs.byAge = false, append(gs.byAge, oldest)
		} else {
			delete(gs.byKey, oldest.key)
		}
	}
	g := &group{key: key}
	gs.byKey[key], gs.byAge = g, append(gs.byAge, g)
	q.broker.memory.groups.change(int64(before), int64(len(gs.byAge)))
	return g
}

// forgetGroups keeps only those that have something under way.
func (q *queue) forgetGroups() {
	gs := &q.groups
	before := len(gs.byAge)
	gs.byAge, gs.byKey = slices.Clone(slices.DeleteFunc(gs.byAge, func(g *group) bool { return g.idle() || q.ended != nil })), nil
	if len(gs.byAge) > 0 {
		gs.byKey = map[uint64]*group{}
	}
	for _, g := range gs.byAge {
		gs.byKey[g.key] = g
	}
	q.broker.memory.groups.change(int64(before), int64(len(gs.byAge)))
}

func (q *queue) setAside(e *entry) {
	if e.state != reserved {
		e.state = reserved
		q.groups.reserved++
	}
	q.groups.moved = true
}

func joinGroup(g *group, e *entry) {
	if e.group == nil {
		e.group = g
		g.members++
	}
}

// holdGroupBack is for a message that starts to rest.
func (q *queue) holdGroupBack(e *entry) {
	if e.group == nil {
		joinGroup(q.group(groupKey(e.message)), e)
	}
	e.group.resting++
}

// leaveGroup follows a message's end, or its return to the lanes.
func (q *queue) leaveGroup(e *entry) {
	g := e.group
	if g == nil {
		return
	}
	e.group = nil
	if g.members--; len(g.held) > 0 && !g.blocked() && q.ended == nil {
		held := g.held
		g.held = nil
		for _, e := range held {
			q.unreserve(e)
		}
	}
}

func (q *queue) unreserve(e *entry) {
	if e.state == reserved { // it may have expired since
		q.offer(e)
		q.groups.moved = true
	}
}

// vacate frees a consumer's groups. Each goes to another once nothing of it is outstanding.
func (q *queue) vacate(c *Consumer) {
	if c.seat != nil {
		c.seat.consumer, c.seat = nil, nil
	}
	waiting := c.reserved
	c.reserved = nil
	for i := 0; i < len(waiting) && q.ended == nil; i++ {
		q.unreserve(waiting[i].value)
	}
}
