package embedded

import "github.com/cockroachdb/pebble/v2"

// seeker finds the outermost keys of a span, and keeps its first error.
type seeker struct {
	iterator *pebble.Iterator
	err      error
}

func (s *seeker) lastID(k kind) uint64 {
	keys := k.all()
	s.iterator.SetBounds(keys.from, keys.to)
	id, _ := s.keyIf(s.iterator.Last())
	return id
}

// places returns the first place that has a key, and one past the last; or zeros.
func (s *seeker) places(k kind, id uint64) (first, end uint64) {
	keys := k.of(id)
	s.iterator.SetBounds(keys.from, keys.to)
	if _, first = s.keyIf(s.iterator.First()); !s.iterator.Valid() {
		return 0, 0
	}
	_, last := s.keyIf(s.iterator.Last())
	return first, last + 1
}

func (s *seeker) keyIf(found bool) (id, place uint64) {
	err := s.iterator.Error()
	if found {
		id, place, err = parseKey(s.iterator.Key())
	}
	if s.err == nil {
		s.err = err
	}
	return id, place
}
