package progress

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// The kinds of row. A row's name is its kind and a number.
const (
	floorItem = 'f'
	pageItem  = 'p'
	markItem  = 'm'
	copyItem  = 'c'
	// acksItem lists offsets that a transaction acknowledged. They enter the pages
	// only once it has committed, so a failed one leaves nothing to undo.
	acksItem = 'a'
)

// acksPerRow keeps a row well below the size limit of the state topic.
const acksPerRow = 50_000

type item struct {
	kind   byte
	number int64
}

func (i item) String() string { return string(strconv.AppendInt([]byte{i.kind}, i.number, 10)) }

// Put takes a row to store. A nil value deletes it.
type Put func(name string, value []byte)

// SetFloor implements cursor.Saver.
func (put Put) SetFloor(floor uint64) { put(item{floorItem, 0}.String(), numbers(int64(floor))) }

// SetPage implements cursor.Saver.
func (put Put) SetPage(start uint64, value []byte) { put(item{pageItem, int64(start)}.String(), value) }

// PageFilled implements cursor.Saver. Kafka can delete only the start of a log.
func (Put) PageFilled(uint64) {}

// DeletePage implements cursor.Saver.
func (put Put) DeletePage(start uint64) { put(item{pageItem, int64(start)}.String(), nil) }

// Save hands over the rows that have changed, which must be stored atomically, and
// returns the keys of the copies that are no longer needed.
func (p *Progress) Save(put Put) (spent []string) {
	p.acked.Save(put)
	for i := range p.changed {
		var value []byte
		if m, ok := p.marks[i.number]; ok && i.kind == markItem {
			value = markValue(m.attempts)
		} else if c, ok := p.copies[i.number]; ok && i.kind == copyItem {
			value = append(numbers(c.Offset), c.Key...)
		}
		put(i.String(), value)
	}
	clear(p.changed)
	spent, p.spent = p.spent, nil
	return spent
}

// PutMark stores a mark that is not yet made.
func PutMark(put Put, offset int64, attempts semantics.Attempts) {
	put(item{markItem, offset}.String(), markValue(attempts))
}

// PutAcks stores acknowledgements that are not yet made. It must follow a Save in
// the same transaction. The next Save deletes the rows.
func (p *Progress) PutAcks(put Put, offsets []int64) {
	var row int64
	for some := range slices.Chunk(offsets, acksPerRow) {
		put(item{acksItem, row}.String(), numbers(some...))
		p.changed[item{acksItem, row}] = struct{}{}
		row++
	}
}

func markValue(a semantics.Attempts) []byte {
	return numbers(int64(a.Deliveries), int64(a.Failures), a.RetryAt)
}

func numbers(ns ...int64) (value []byte) {
	for _, n := range ns {
		value = binary.AppendVarint(value, n)
	}
	return value
}

// cutNumbers reads at most most numbers.
func cutNumbers(value []byte, most int) (ns []int64, rest []byte) {
	for len(ns) < most {
		n, size := binary.Varint(value)
		if size <= 0 {
			break
		}
		ns, value = append(ns, n), value[size:]
	}
	return ns, value
}

// Restore is the reverse of Save.
func Restore(rows map[string][]byte) (*Progress, error) {
	p := New()
	if floor, _ := cutNumbers(rows[item{floorItem, 0}.String()], 1); len(floor) == 1 && floor[0] >= 0 {
		p.acked = cursor.Restore(uint64(floor[0]))
	}
	var acks []int64
	// By length first, so that the numbers of one kind rise.
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(rows), byNumber) {
		if !p.restore(name, rows[name], &acks) {
			return nil, fmt.Errorf("the row %q is damaged, or from a later release", name)
		}
	}
	for offset := range p.marks {
		if !p.IsPending(offset) {
			acks = append(acks, offset)
		}
	}
	for _, offset := range acks {
		p.Ack(offset)
	}
	return p, nil
}

func (p *Progress) restore(name string, value []byte, acks *[]int64) bool {
	if name == "" {
		return false
	}
	number, err := strconv.ParseInt(name[1:], 10, 64)
	if err != nil || number < 0 {
		return false
	}
	switch name[0] {
	case floorItem:
		ns, rest := cutNumbers(value, 1)
		return len(ns) == 1 && ns[0] >= 0 && len(rest) == 0
	case pageItem:
		return p.acked.RestorePage(uint64(number), value) == nil
	case markItem:
		if ns, _ := cutNumbers(value, 3); len(ns) == 3 {
			p.marks[number] = mark{attempts: semantics.Attempts{Deliveries: uint32(ns[0]), Failures: uint32(ns[1]), RetryAt: ns[2]}}
			return true
		}
	case copyItem:
		if ns, key := cutNumbers(value, 1); len(ns) == 1 {
			p.copies[number] = Copy{ns[0], string(key)}
			return true
		}
	case acksItem:
		ns, rest := cutNumbers(value, len(value))
		*acks, p.changed[item{acksItem, number}] = append(*acks, ns...), struct{}{}
		return len(rest) == 0 && !slices.ContainsFunc(ns, func(n int64) bool { return n < 0 })
	}
	return false
}

// CopyIn returns the copy in a row, if it has one. The name may follow a space.
func CopyIn(name string, value []byte) (Copy, bool) {
	p := New()
	p.restore(name[strings.LastIndexByte(name, ' ')+1:], value, new([]int64))
	for _, c := range p.copies {
		return c, true
	}
	return Copy{}, false
}
