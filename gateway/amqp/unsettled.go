package amqp

import (
	"cmp"
	"slices"
)

// delivery is one that the client has not answered. Its id does not wrap, as that on the wire does.
type delivery struct {
	id       uint64
	consumer *consumer
	tag      uint64
}

// unsettled are a channel's deliveries, by id. Clients nearly always answer the oldest
// first, and that takes constant time.
type unsettled struct {
	// list[first:] has a nil consumer where one was answered out of turn.
	list   []delivery
	first  int
	count  int
	nextID uint64
}

func (u *unsettled) add(k *consumer, tag uint64) uint32 {
	id := u.nextID
	if u.nextID++; !k.takesAnswers {
		return uint32(id)
	}
	if len(u.list) == cap(u.list) && u.count <= len(u.list)/2 {
		u.forget(nil)
	}
	u.list, u.count = append(u.list, delivery{id, k, tag}), u.count+1
	return uint32(id)
}

// forget drops a consumer's deliveries, and the gaps.
func (u *unsettled) forget(k *consumer) {
	u.list = slices.DeleteFunc(u.list, func(d delivery) bool { return d.consumer == nil || d.consumer == k })
	u.first, u.count = 0, len(u.list)
}

// take appends the deliveries of a range of ids on the wire.
func (u *unsettled) take(dst []delivery, first, last uint32) []delivery {
	from := int64(u.nextID) + int64(int32(first-uint32(u.nextID)))
	through := from + int64(last-first)
	at := u.first
	if at < len(u.list) && int64(u.list[at].id) < from {
		at, _ = slices.BinarySearchFunc(u.list, from, func(d delivery, id int64) int { return cmp.Compare(int64(d.id), id) })
	}
	for ; at < len(u.list) && int64(u.list[at].id) <= through; at++ {
		if d := &u.list[at]; d.consumer != nil {
			dst, u.count = append(dst, *d), u.count-1
			d.consumer = nil
		}
	}
	for u.first < len(u.list) && u.list[u.first].consumer == nil {
		u.first++
	}
	return dst
}

// hasOlder reports whether the same consumer has an earlier delivery unanswered.
func (u *unsettled) hasOlder(than delivery) bool {
	for _, d := range u.list[u.first:] {
		if d.id > than.id || d.consumer == than.consumer {
			return d.id < than.id
		}
	}
	return false
}
