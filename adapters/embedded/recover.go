package embedded

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// recoverState builds the stores from the disk, and clears up after the last
// process. It reads no chunk and no body, so a backlog adds little to its time.
func (w *writer) recoverState() error {
	if err := w.undoSpill(); err != nil {
		return err
	}
	if err := w.segments.restore(); err != nil {
		return err
	}
	r := recovery{backend: w.backend, trimmer: &w.trimmer, byID: map[uint64]*store{}}
	if err := r.load(); err != nil {
		return err
	}
	w.bodies.lastID = r.lastBodyID
	for _, s := range r.stores {
		w.clearUp(s)
		if w.edit.isLarge() {
			w.commit(false)
		}
	}
	// The last process may have ended before it had reclaimed its garbage.
	if w.db.hadDatabase {
		w.trimmer.garbage.add(garbage{chunks: kindChunk.all(), bodies: kindBody.all(), records: kindTenant.all().join(kindHolders.all())})
		w.trimmer.hurry()
	}
	w.commit(false)
	return w.failure
}

func (w *writer) clearUp(s *store) {
	if s.deleted {
		w.erase(s)
		return
	}
	// Acknowledgements of these messages were never synced, so any of them may
	// have been delivered already.
	if s.transientEnd > 0 {
		w.acknowledgeListed(s, kindTransient)
		w.edit.deleteSpan(kindTransient.of(s.id))
		s.transientEnd = 0
	}
	s.persistentEnd = s.end
	w.trimmer.trimSoon(s)
}

type recovery struct {
	backend    *Backend
	trimmer    *trimmer
	stores     []*store
	byID       map[uint64]*store
	lastBodyID uint64
}

func (r *recovery) load() error {
	db := r.backend.db
	steps := []func() error{
		func() error { return db.scan(kindName.all(), r.addStore) },
		func() error { return r.scanStores(kindFloor, restoreFloor) },
		func() error { return r.scanStores(kindPage, r.restorePage) },
		func() error { return db.view(span{}, r.findEnds) },
		func() error { return r.scanStores(kindMark, restoreMark) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// addStore may give the id of a deleted store to the next new one: no key of it is left.
func (r *recovery) addStore(key, value []byte) error {
	id, _, err := parseKey(key)
	if err != nil {
		return err
	}
	s := newStore(r.backend, id, semantics.Destination{})
	if s.deleted = len(value) == 0; !s.deleted {
		s.name = semantics.Destination{Kind: semantics.Kind(value[0]), Name: string(value[1:])}
		r.backend.stores[s.name] = s
	}
	r.stores, r.byID[id] = append(r.stores, s), s
	r.backend.nextID = id + 1
	return nil
}

func (r *recovery) scanStores(k kind, restore func(s *store, place uint64, value []byte) error) error {
	return r.backend.db.scan(k.all(), func(key, value []byte) error {
		id, place, err := parseKey(key)
		s := r.byID[id]
		if err != nil || s == nil {
			return fmt.Errorf("%w: key %x belongs to no store", errDamaged, key)
		}
		if err := restore(s, place, value); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		return nil
	})
}

func restoreFloor(s *store, _ uint64, value []byte) error {
	p := parser{rest: value}
	s.cursor = cursor.Restore(p.number())
	return p.finish()
}

func (r *recovery) restorePage(s *store, start uint64, value []byte) error {
	r.trimmer.notePage(pageRef{s, start}, value)
	return s.cursor.RestorePage(start, value)
}

func restoreMark(s *store, position uint64, value []byte) error {
	attempts, err := parseAttempts(value)
	s.setMark(position, attempts)
	return err
}

// findEnds goes through one kind of key at a time, to stay within the same blocks.
func (r *recovery) findEnds(iterator *pebble.Iterator) error {
	seeker := seeker{iterator: iterator}
	r.lastBodyID = seeker.lastID(kindHolders)
	for _, s := range r.stores {
		_, s.bodyListEnd = seeker.places(kindBodyList, s.id)
	}
	for _, s := range r.stores {
		_, s.transientEnd = seeker.places(kindTransient, s.id)
	}
	for _, s := range r.stores {
		firstKey, chunksEnd := seeker.places(kindChunk, s.id)
		// The cursor remembers positions whose chunks are gone, and they must not be used again.
		s.end = max(chunksEnd, s.cursor.End())
		if s.trimmed = s.cursor.Floor(); chunksEnd > 0 {
			s.trimmed = min(s.trimmed, firstKey)
		}
	}
	return seeker.err
}
