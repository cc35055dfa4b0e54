package embedded

import (
	"slices"
	"time"
)

// segments keeps large bodies in files beside Pebble, which would copy each three
// times and write it twice. Two rules make that safe across a crash:
//
//   - A persistent body is synced before the commit that names it is even applied,
//     as Pebble may write a commit at any time. A crash between the two leaves
//     bytes that nothing names.
//   - A segment is reused or removed only once the commit that emptied it is durable.
type segments struct {
	edit     *edit
	appender appender

	lastNumber uint64
	inUse      map[uint64]*segment
	current    *segment              // the one that the appender has open
	sparse     map[*segment]struct{} // in use, and mostly garbage
	emptied    []*segment            // by commits that may not be durable yet
	spare      []*segment            // oldest first
}

type segment struct {
	number  uint64
	live    uint64 // the bytes of the bodies that are still held
	changed time.Time
	// room is the size that the file may have, or 0 if an earlier process made it.
	room uint64
}

func newSegments(e *edit) *segments {
	return &segments{edit: e, appender: appender{db: e.db}, inUse: map[uint64]*segment{}, sparse: map[*segment]struct{}{}}
}

// write returns where the body went. Call sync before the next commit.
func (s *segments) write(body []byte, persistent bool) extent {
	size, limit := uint64(len(body)), s.edit.db.sizes.segment()
	if s.current == nil || s.appender.end+size > limit {
		s.seal()
		s.begin(max(size, limit))
	}
	if s.edit.err != nil {
		return extent{}
	}
	at, err := s.appender.write(body, persistent)
	s.edit.check(err)
	at.segment = s.current.number
	s.current.live += size
	s.current.changed = time.Now()
	return at
}

func (s *segments) sync() { s.edit.check(s.appender.sync()) }

// begin prefers a spare: a sync is much cheaper if the file need not grow.
func (s *segments) begin(room uint64) {
	if s.edit.err != nil {
		return
	}
	at := len(s.spare) - 1
	for at >= 0 && (s.spare[at].room < room/2 || s.spare[at].room > room+room/4) {
		at--
	}
	reuse := at >= 0
	if reuse {
		s.current = s.spare[at]
		s.spare = slices.Delete(s.spare, at, at+1)
	} else {
		s.lastNumber++
		s.current = &segment{number: s.lastNumber}
	}
	s.current.room = max(s.current.room, room)
	s.inUse[s.current.number] = s.current
	s.edit.check(s.appender.open(s.current.number, !reuse))
}

func (s *segments) seal() {
	s.edit.check(s.appender.close())
	if sealed := s.current; sealed != nil {
		s.current = nil
		s.classify(sealed)
	}
}

// add lists a body under its segment, in the commit at hand.
func (s *segments) add(id uint64, at extent) {
	s.edit.setNumbers(kindTenant.key(at.segment, id), at.size)
}

func (s *segments) release(id uint64, at extent) {
	s.edit.delete(kindTenant.key(at.segment, id))
	left := s.inUse[at.segment]
	if left == nil || left.live < at.size {
		s.edit.check(errDamaged)
		return
	}
	left.live -= at.size
	if left != s.current {
		s.classify(left)
	}
}

func (s *segments) classify(sealed *segment) {
	sealed.changed = time.Now()
	switch {
	case sealed.live == 0:
		delete(s.inUse, sealed.number)
		delete(s.sparse, sealed)
		s.emptied = append(s.emptied, sealed)
	case sealed.live < s.edit.db.sizes.segment()/4:
		s.sparse[sealed] = struct{}{}
	}
}

// noteDurable is called when no crash can bring back a persistent message that is gone.
func (s *segments) noteDurable() {
	s.spare = append(s.spare, s.emptied...)
	s.emptied = s.emptied[:0]
}

// restore counts what each segment holds, and removes the files that hold nothing.
// Pebble has flushed its old logs by now, so the keys that say so are durable.
func (s *segments) restore() error {
	db := s.edit.db
	if err := db.scan(kindTenant.all(), s.restoreTenant); err != nil {
		return err
	}
	for _, found := range s.inUse {
		s.classify(found)
	}
	names, err := db.fs.List(db.dir)
	for _, name := range names {
		if number, ok := parseSegmentName(name); ok && s.inUse[number] == nil {
			s.lastNumber = max(s.lastNumber, number)
			s.spare = append(s.spare, &segment{number: number})
		}
	}
	s.removeSpares(len(s.spare))
	return err
}

func (s *segments) restoreTenant(key, value []byte) error {
	number, _, err := parseKey(key)
	if err != nil {
		return err
	}
	if s.inUse[number] == nil {
		s.inUse[number], s.lastNumber = &segment{number: number}, number
	}
	p := parser{rest: value}
	s.inUse[number].live += p.number()
	return p.finish()
}
