package semantics

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
)

// delivery is one handing of a message to a consumer.
type delivery struct {
	tag   uint64
	entry *entry
	size  int64
	count uint32
}

// deliveries are what a consumer has not acknowledged, in the order of their tags.
// Clients nearly always answer the oldest first, and that takes constant time.
type deliveries struct {
	// list[first:] has a nil entry where a delivery was taken out of turn.
	list  []delivery
	first int
	count int
	bytes int64
	// tags is built when a client names messages by id and out of turn. It may
	// have ids that are no longer here, and lacks those of deliveries after indexed.
	tags    map[string]uint64
	indexed uint64
}

func byTag(d delivery, tag uint64) int { return cmp.Compare(d.tag, tag) }

func (ds *deliveries) add(d delivery) {
	if len(ds.list) == cap(ds.list) && ds.count <= len(ds.list)/2 {
		ds.compact()
	}
	ds.list = append(ds.list, d)
	ds.count++
	ds.bytes += d.size
}

func (ds *deliveries) compact() {
	ds.list, ds.first = slices.DeleteFunc(ds.list, func(d delivery) bool { return d.entry == nil }), 0
}

// restore puts back deliveries that were taken.
func (ds *deliveries) restore(taken []delivery) {
	ds.compact()
	for _, d := range taken {
		ds.add(d)
	}
	slices.SortFunc(ds.list, func(a, b delivery) int { return byTag(a, b.tag) })
	ds.tags, ds.indexed = nil, 0
}

func (ds *deliveries) indexOf(tag uint64) (int, bool) {
	if ds.count > 0 && ds.list[ds.first].tag == tag {
		return ds.first, true
	}
	at, found := slices.BinarySearchFunc(ds.list[ds.first:], tag, byTag)
	return ds.first + at, found && ds.list[ds.first+at].entry != nil
}

func (ds *deliveries) takeAt(at int) delivery {
	d := ds.list[at]
	ds.list[at].entry = nil
	ds.count--
	ds.bytes -= d.size
	for ds.first < len(ds.list) && ds.list[ds.first].entry == nil {
		ds.first++
	}
	return d
}

// takeThrough takes, as it yields them, the deliveries up to and including tag.
func (ds *deliveries) takeThrough(tag uint64) iter.Seq[delivery] {
	return func(yield func(delivery) bool) {
		for ds.count > 0 && ds.list[ds.first].tag <= tag && yield(ds.takeAt(ds.first)) {
		}
	}
}

// appendCovered takes the deliveries that an outcome for tag covers.
func (ds *deliveries) appendCovered(dst []delivery, tag uint64, mode AckMode) []delivery {
	at, found := ds.indexOf(tag)
	switch {
	case !found || mode == AutoAck:
	case mode == IndividualAck:
		dst = append(dst, ds.takeAt(at))
	default:
		for d := range ds.takeThrough(tag) {
			dst = append(dst, d)
		}
	}
	return dst
}

func (ds *deliveries) find(messageID []byte) (tag uint64, found bool) {
	if ds.count == 0 {
		return 0, false
	}
	if oldest := ds.list[ds.first]; oldest.entry.message != nil && bytes.Equal(oldest.entry.message.ID(), messageID) {
		return oldest.tag, true
	}
	if ds.tags == nil || len(ds.tags) > 2*ds.count {
		ds.tags, ds.indexed = make(map[string]uint64, ds.count), 0
	}
	from, _ := ds.indexOf(ds.indexed + 1)
	for _, d := range ds.list[from:] {
		if d.entry != nil && d.entry.message != nil {
			ds.tags[string(d.entry.message.ID())] = d.tag
		}
		ds.indexed = d.tag
	}
	tag = ds.tags[string(messageID)]
	_, found = ds.indexOf(tag)
	return tag, found
}
