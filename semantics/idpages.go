package semantics

import (
	"container/list"
	"fmt"
	"slices"
	"strings"
)

const (
	idsPrefix  = "ids."
	idsVersion = 1

	// idsKept is how many duplicate ids a destination keeps, while all have no more than maxIDs.
	idsKept = 100_000
	maxIDs  = 1_000_000
	// pageCost is the memory of a page itself, in ids.
	pageCost   = 8
	idsPerPage = 1024
	// So many small pages become one.
	pagesPerMerge = 64
)

// idPage is one state record of duplicate ids. Its key is its shelf's name and then its age.
type idPage struct {
	backend *backend
	key     string
	ids     []digest
	place   *list.Element
}

func (b *Broker) newIDPage(on *backend, to Destination) idPage {
	shelf := digestOf(to, nil)
	return idPage{backend: on, key: fmt.Sprintf("%s%x.%016x", idsPrefix, shelf[:8], b.stamps.next())}
}

func (p *idPage) shelfName() string { return p.key[:strings.LastIndexByte(p.key, '.')] }
func (p *idPage) age() string       { return p.key[strings.LastIndexByte(p.key, '.'):] }

func (p *idPage) record() Record {
	value := append(make([]byte, 0, 1+len(p.ids)*len(digest{})), idsVersion)
	for i := range p.ids {
		value = append(value, p.ids[i][:]...)
	}
	return Record{p.key, value}
}

// shelves are the stored pages, by destination and by age.
type shelves struct {
	byName map[string]*shelf
	byAge  list.List
	cost   int
}

type shelf struct {
	pages []*idPage
	count int
}

// load reads a backend's pages when its first id comes.
func (d *duplicates) load(on *backend) error {
	if on.idsLoaded.Load() || d.fleet != nil {
		return nil
	}
	_, err, _ := on.loading.Do(idsPrefix, func() (_ any, err error) {
		if !on.idsLoaded.Load() {
			err = d.read(on)
			on.idsLoaded.Store(err == nil)
		}
		return nil, err
	})
	return err
}

func (d *duplicates) read(on *backend) error {
	records, err := on.State(idsPrefix)
	if err == nil {
		err = d.restore(on, records)
	}
	if err != nil {
		return errorOf(ErrUnavailable, "cannot read the duplicate ids on backend %s: %w", on.name, err)
	}
	return nil
}

func idsIn(record []byte) (ids []digest) {
	for id := range slices.Chunk(record[min(len(record), 1):], len(digest{})) {
		ids = append(ids, digest(id))
	}
	return ids
}

func (d *duplicates) restore(on *backend, records map[string][]byte) error {
	var pages []*idPage
	for key, value := range records {
		if len(value)%len(digest{}) != 1 || value[0] != idsVersion {
			return fmt.Errorf("the record %s is damaged, or its format version is not %d", key, idsVersion)
		}
		pages = append(pages, &idPage{backend: on, key: key})
	}
	slices.SortFunc(pages, func(a, b *idPage) int { return strings.Compare(a.age(), b.age()) })
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known == nil {
		d.known, d.byName = map[digest]*idClaim{}, map[string]*shelf{}
	}
	// A crash in a merge leaves an id on two pages. It belongs to the later one.
	for _, page := range slices.Backward(pages) {
		for _, id := range idsIn(records[page.key]) {
			if _, known := d.known[id]; !known {
				page.ids, d.known[id] = append(page.ids, id), nil
			}
		}
	}
	for _, page := range pages {
		d.shelve(page)
	}
	return nil
}

func (s *shelves) shelve(page *idPage) {
	on := s.byName[page.shelfName()]
	if on == nil {
		on = &shelf{}
		s.byName[page.shelfName()] = on
	}
	on.pages, on.count = append(on.pages, page), on.count+len(page.ids)
	page.place, s.cost = s.byAge.PushBack(page), s.cost+len(page.ids)+pageCost
}

// unshelve returns the change that deletes the page's record.
func (s *shelves) unshelve(page *idPage) Record {
	on := s.byName[page.shelfName()]
	at := slices.Index(on.pages, page)
	if on.pages, on.count = slices.Delete(on.pages, at, at+1), on.count-len(page.ids); len(on.pages) == 0 {
		delete(s.byName, page.shelfName())
	}
	s.byAge.Remove(page.place)
	s.cost -= len(page.ids) + pageCost
	return Record{Key: page.key}
}

// tidy follows a new page. A record that fails to go only keeps its ids for longer.
func (d *duplicates) tidy(added *idPage) {
	on := d.byName[added.shelfName()]
	d.merge(on)
	for on.count-len(on.pages[0].ids) >= idsKept {
		d.forget(on.pages[0])
	}
	for d.cost > maxIDs {
		d.forget(d.byAge.Front().Value.(*idPage))
	}
}

func (d *duplicates) forget(page *idPage) {
	for _, id := range page.ids {
		delete(d.known, id)
	}
	page.backend.Apply(&Batch{Records: []Record{d.unshelve(page)}}, func(error) {})
}

// merge keeps the records few when ids come one at a time.
func (d *duplicates) merge(on *shelf) {
	last, first := on.pages[len(on.pages)-1], len(on.pages)-pagesPerMerge
	if first < 0 || slices.ContainsFunc(on.pages[first:], func(p *idPage) bool { return len(p.ids) >= pagesPerMerge || p.backend != last.backend }) {
		return
	}
	merged := &idPage{backend: last.backend, key: last.key + "m"}
	var deletions Batch
	for _, page := range on.pages[first:] {
		merged.ids = append(merged.ids, page.ids...)
	}
	d.shelve(merged)
	for _, page := range slices.Clone(on.pages[first : len(on.pages)-1]) {
		deletions.Records = append(deletions.Records, d.unshelve(page))
	}
	merged.backend.Apply(&Batch{Records: []Record{merged.record()}, Sync: true}, func(err error) {
		if err == nil {
			merged.backend.Apply(&deletions, func(error) {})
		}
	})
}
