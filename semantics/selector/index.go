package selector

import "math"

// Index finds the items, such as a topic's subscribers, whose selectors match a
// message. It gives the same answers as calling Matches for each.
//
// A selector that needs an equality or IN term to be true is hashed by that
// term, and costs nothing for a message that fails it. The others are tested
// one by one.
//
// The zero Index is empty and ready to use, and must not be copied once used.
// Len and AppendMatches may run concurrently; Add and Remove must run alone.
type Index[T comparable] struct {
	entries  map[T]entry[T]
	unhashed bucket[T]
	tables   []*fieldTable[T]
	byName   map[string]*fieldTable[T]
}

// entry records where an item is filed.
type entry[T comparable] struct {
	selector *Selector
	table    *fieldTable[T] // nil if unhashed
	places   []*place[T]
}

// Len returns the number of items.
func (x *Index[T]) Len() int { return len(x.entries) }

// Unhashed returns the number of items that every message is tested against.
func (x *Index[T]) Unhashed() int { return len(x.unhashed.members) }

// AppendMatches appends each item whose selector matches m, once, in no
// particular order. It allocates only to grow dst.
func (x *Index[T]) AppendMatches(dst []T, m Fields) []T {
	dst = x.unhashed.appendMatches(dst, m)
	for _, table := range x.tables {
		dst = table.appendMatches(dst, m)
	}
	return dst
}

// Add files item under s, which may be nil. An item has one selector, so adding
// it again replaces that selector.
func (x *Index[T]) Add(s *Selector, item T) {
	if x.entries == nil {
		x.entries, x.byName = map[T]entry[T]{}, map[string]*fieldTable[T]{}
	}
	if old, ok := x.entries[item]; ok {
		x.unfile(old)
	}
	x.entries[item] = x.file(s, item)
}

// Remove takes item out, if it is filed under a selector with the text of s.
func (x *Index[T]) Remove(s *Selector, item T) {
	if e, ok := x.entries[item]; ok && e.selector.String() == s.String() {
		x.unfile(e)
		delete(x.entries, item)
	}
}

func (x *Index[T]) file(s *Selector, item T) entry[T] {
	a, ok := x.quietestAnchor(s)
	if !ok {
		return entry[T]{selector: s, places: []*place[T]{x.unhashed.add(item, s)}}
	}
	var check *Selector
	if s.root.op == opAnd { // otherwise the anchor is the whole selector
		check = s
	}
	table := x.tableFor(a.name)
	return entry[T]{selector: s, table: table, places: table.add(a.keys, item, check)}
}

func (x *Index[T]) unfile(e entry[T]) {
	if e.table == nil {
		e.places[0].vacate()
		return
	}
	e.table.remove(e.places)
	if len(e.table.buckets) == 0 {
		x.dropTable(e.table)
	}
}

// quietestAnchor picks the conjunct that the fewest items share. Thousands of
// "kind = 'order' AND customer = N" then spread out by customer, whichever term
// comes first.
func (x *Index[T]) quietestAnchor(s *Selector) (best anchor, ok bool) {
	if s == nil {
		return anchor{}, false
	}
	fewest := math.MaxInt
	for _, a := range appendAnchors(nil, s.root) {
		if crowd := x.byName[a.name].crowd(a.keys); crowd < fewest {
			best, fewest, ok = a, crowd, true
		}
	}
	return best, ok
}

func (x *Index[T]) tableFor(name string) *fieldTable[T] {
	table := x.byName[name]
	if table == nil {
		table = &fieldTable[T]{name: name, position: len(x.tables), buckets: map[key]*bucket[T]{}}
		x.byName[name] = table
		x.tables = append(x.tables, table)
	}
	return table
}

func (x *Index[T]) dropTable(table *fieldTable[T]) {
	last := len(x.tables) - 1
	moved := x.tables[last]
	moved.position = table.position
	x.tables[table.position], x.tables[last] = moved, nil
	x.tables = x.tables[:last]
	delete(x.byName, table.name)
}
