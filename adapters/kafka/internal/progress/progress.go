// Package progress records how far a store has got in one partition: what is
// acknowledged, the marks of what is not, and where held messages have copies. It
// does no I/O, and is not safe for concurrent use.
package progress

import (
	"maps"
	"slices"
	"sort"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// Copy says where a held message was copied to.
type Copy struct {
	Offset int64
	Key    string
}

type mark struct {
	attempts semantics.Attempts
	turn     uint64
}

type gap struct{ from, to int64 }

// Progress has nothing acknowledged when it is new.
type Progress struct {
	acked cursor.Cursor
	// gaps are long stretches without a message, in order. They would take many
	// pages, and a reader finds them again, so they are not stored.
	gaps    []gap
	marks   map[int64]mark
	copies  map[int64]Copy
	changed map[item]struct{}
	spent   []string // the keys of copies whose message is acknowledged
}

// New returns an empty Progress.
func New() *Progress {
	return &Progress{marks: map[int64]mark{}, copies: map[int64]Copy{}, changed: map[item]struct{}{}}
}

// Floor is the first offset that may have a message.
func (p *Progress) Floor() int64 { return int64(p.acked.Floor()) }

// End is past all that is acknowledged.
func (p *Progress) End() int64 { return int64(p.acked.End()) }

// NextPending is the first offset at or after from that may have a message.
func (p *Progress) NextPending(from int64) int64 {
	for {
		from = int64(p.acked.NextPending(uint64(from)))
		i := p.gapAfter(from)
		if i == len(p.gaps) || p.gaps[i].from > from {
			return from
		}
		from = p.gaps[i].to
	}
}

func (p *Progress) gapAfter(offset int64) int {
	return sort.Search(len(p.gaps), func(i int) bool { return p.gaps[i].to > offset })
}

// IsPending reports whether an offset may have a message.
func (p *Progress) IsPending(offset int64) bool {
	if p.acked.Acked(uint64(offset)) {
		return false
	}
	i := p.gapAfter(offset)
	return i == len(p.gaps) || p.gaps[i].from > offset
}

// Pending counts the offsets from from up to to that may have a message.
func (p *Progress) Pending(from, to int64) int64 {
	count := p.acked.Pending(uint64(from), uint64(max(from, to)))
	for _, g := range p.gaps[p.gapAfter(from):] {
		count -= p.acked.Pending(uint64(max(from, g.from)), uint64(max(0, min(to, g.to))))
	}
	return int64(count)
}

// Ack acknowledges an offset.
func (p *Progress) Ack(offset int64) {
	p.acked.Ack(uint64(offset))
	if _, ok := p.marks[offset]; ok {
		delete(p.marks, offset)
		p.changed[item{markItem, offset}] = struct{}{}
	}
	if c, ok := p.copies[offset]; ok {
		delete(p.copies, offset)
		p.changed[item{copyItem, offset}], p.spent = struct{}{}, append(p.spent, c.Key)
	}
	p.crossGaps()
}

// Skip records that there is no message from from up to to.
func (p *Progress) Skip(from, to int64) {
	switch {
	case from >= to:
	case to-from < cursor.PageSize || from <= p.Floor():
		p.acked.AckRange(uint64(from), uint64(to))
	default:
		p.Exclude(from, to)
	}
	p.crossGaps()
}

// Exclude is Skip for a stretch that is not to be stored before the floor reaches it.
func (p *Progress) Exclude(from, to int64) {
	i := p.gapAfter(from - 1)
	j := i
	for ; j < len(p.gaps) && p.gaps[j].from <= to; j++ {
		from, to = min(from, p.gaps[j].from), max(to, p.gaps[j].to)
	}
	p.gaps = slices.Replace(p.gaps, i, j, gap{from, to})
	p.crossGaps()
}

func (p *Progress) crossGaps() {
	for len(p.gaps) > 0 && p.gaps[0].from <= p.Floor() {
		p.acked.AckRange(0, uint64(p.gaps[0].to))
		p.gaps = p.gaps[1:]
	}
}

// Takes reports whether a mark of that turn would count: marks may come out of turn.
func (p *Progress) Takes(offset int64, turn uint64) bool {
	return p.IsPending(offset) && p.marks[offset].turn <= turn
}

// Mark sets the attempts of an offset, if it Takes them.
func (p *Progress) Mark(offset int64, attempts semantics.Attempts, turn uint64) {
	if p.Takes(offset, turn) {
		p.marks[offset] = mark{attempts, turn}
	}
	p.changed[item{markItem, offset}] = struct{}{} // in any case, as a transaction may have stored it
}

// Attempts returns the last mark of an offset.
func (p *Progress) Attempts(offset int64) semantics.Attempts { return p.marks[offset].attempts }

// MarkedWithoutCopy lists in order the offsets that have a mark and no copy.
func (p *Progress) MarkedWithoutCopy() []int64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.marks)), func(offset int64) bool {
		_, copied := p.copies[offset]
		return copied
	})
}

// SetCopy records a copy, unless the message has no need of it.
func (p *Progress) SetCopy(offset int64, c Copy) {
	if _, copied := p.copies[offset]; copied || !p.IsPending(offset) {
		p.spent = append(p.spent, c.Key)
		return
	}
	p.copies[offset], p.changed[item{copyItem, offset}] = c, struct{}{}
}

// Copy returns the copy of an offset, if it has one.
func (p *Progress) Copy(offset int64) (Copy, bool) {
	c, ok := p.copies[offset]
	return c, ok
}

// HasCopies reports whether any offset has a copy.
func (p *Progress) HasCopies() bool { return len(p.copies) > 0 }

// NextCopied is the first offset from from up to to that has a copy, or else to.
func (p *Progress) NextCopied(from, to int64) int64 {
	for offset := from; offset < to && offset-from < int64(len(p.copies)); offset++ {
		if _, ok := p.copies[offset]; ok {
			return offset
		}
	}
	if to-from > int64(len(p.copies)) {
		for offset := range p.copies {
			if offset >= from {
				to = min(to, offset)
			}
		}
	}
	return to
}
