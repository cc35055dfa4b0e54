package semantics

import "hash/maphash"

var groupSeed = maphash.MakeSeed()

func groupKey(m *Message) uint64 {
	id := m.property(PropertyGroupID)
	return maphash.Bytes(groupSeed, id.Text) ^ id.Bits
}

// groupFor finds the group of a message that c has met. Where the owner would never take
// the message, those that c's selector takes of that id are a group of their own.
func (q *queue) groupFor(c *Consumer, e *entry) *group {
	key := groupKey(e.message)
	if len(q.lanes) == 1 && !q.groups.split {
		return q.group(key)
	}
	ownKey := key ^ maphash.String(groupSeed, c.lane.filter.String()) ^ 1
	if g := q.groups.byKey[ownKey]; g != nil && (!g.idle() || g.consumer() != nil) && (g.consumer() == nil || !g.consumer().skips(e)) {
		return q.group(ownKey)
	}
	g := q.group(key)
	if owner := g.consumer(); owner != nil && owner.lane != c.lane && !owner.wants(e) {
		q.groups.split = true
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

// forgetGroups follows the last consumer. It keeps only those that have a message out.
func (q *queue) forgetGroups() {
	gs := &q.groups
	all := gs.byAge
	gs.byAge, gs.byKey, gs.free = nil, nil, nil
	for _, g := range all {
		if q.ended != nil {
			break
		}
		q.disband(g)
		if g.listed = false; g.out > 0 {
			if gs.byKey == nil {
				gs.byKey = map[uint64]*group{}
			}
			gs.byKey[g.key], gs.byAge = g, append(gs.byAge, g)
		}
	}
	q.broker.memory.groups.change(int64(len(all)), int64(len(gs.byAge)))
}
