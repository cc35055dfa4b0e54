package semantics

import "iter"

const entriesPerPage = 16

// entryTable finds entries by position. They mostly come and go in order, so it keeps them
// in small pages and remembers the last, which spares most look-ups in the map.
type entryTable struct {
	pages map[Position]*entryPage
	last  *entryPage
}

type entryPage struct {
	number  Position
	count   int
	entries [entriesPerPage]*entry
}

func (t *entryTable) pageOf(at Position) *entryPage {
	if number := at / entriesPerPage; t.last == nil || t.last.number != number {
		t.last = t.pages[number]
	}
	return t.last
}

func (t *entryTable) get(at Position) *entry {
	if page := t.pageOf(at); page != nil {
		return page.entries[at%entriesPerPage]
	}
	return nil
}

// add is for a position that has no entry.
func (t *entryTable) add(e *entry) {
	at := e.handle.Position
	if t.pageOf(at) == nil {
		if t.pages == nil {
			t.pages = map[Position]*entryPage{}
		}
		t.last = &entryPage{number: at / entriesPerPage}
		t.pages[t.last.number] = t.last
	}
	t.last.entries[at%entriesPerPage] = e
	t.last.count++
}

func (t *entryTable) remove(at Position) {
	if t.get(at) == nil {
		return
	}
	t.last.entries[at%entriesPerPage] = nil
	if t.last.count--; t.last.count == 0 {
		delete(t.pages, t.last.number)
		t.last = nil
	}
}

func (t *entryTable) isEmpty() bool { return len(t.pages) == 0 }

func (t *entryTable) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, page := range t.pages {
			for _, e := range page.entries {
				if e != nil && !yield(e) {
					return
				}
			}
		}
	}
}
