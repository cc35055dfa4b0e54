package embedded

import "fmt"

const (
	largeBody     = 8 * kib
	minSharedBody = 512
	// segmentBody is the size from which a segment is worth its extra sync.
	segmentBody = 32 * kib
	// maxKnownBodies bounds the counts that are kept in memory.
	maxKnownBodies = 16 * kib
	// recordSize is about what the keys that describe a body take.
	recordSize = 64
)

// storedApart reports whether a body gets keys of its own, for all its copies.
func storedApart(size, copies uint64) bool { return size > minSharedBody && size*copies >= largeBody }

// bodies counts the messages that hold each body that is stored apart. A count
// changes in the same commit as the cursor, so a crash cannot make them disagree.
type bodies struct {
	edit     *edit
	segments *segments
	garbage  *garbage
	lastID   uint64
	known    map[uint64]knownBody // spares the disk when consumers keep up
	changed  []uint64
}

type knownBody struct {
	holders
	changed bool
}

func newBodies(s *segments, g *garbage) bodies {
	return bodies{edit: s.edit, segments: s, garbage: g, known: map[uint64]knownBody{}}
}

func (b *bodies) newID() uint64 {
	b.lastID++
	return b.lastID
}

// write stores the bytes, and record the keys that describe them.
func (b *bodies) write(body *newBody) {
	if len(body.bytes) >= segmentBody {
		body.extent = b.segments.write(body.bytes, body.persistent)
		return
	}
	body.size = uint64(len(body.bytes))
	b.edit.set(kindBody.key(body.id, 0), body.bytes)
}

func (b *bodies) record(id uint64, h holders) {
	b.save(id, h)
	if h.segment != 0 {
		b.segments.add(id, h.extent)
	}
}

func (b *bodies) save(id uint64, h holders) {
	b.known[id] = knownBody{holders: h}
	b.edit.scratch = h.appendTo(b.edit.scratch[:0])
	b.edit.set(kindHolders.key(id, 0), b.edit.scratch)
}

// find may read the disk.
func (b *bodies) find(id uint64) knownBody {
	if known, ok := b.known[id]; ok {
		return known
	}
	h, err := b.edit.db.readHolders(id)
	if err != nil {
		b.edit.check(fmt.Errorf("reading the count of body %d: %w", id, err))
	}
	return knownBody{holders: h}
}

func (b *bodies) release(id uint64) {
	known := b.find(id)
	if known.count == 0 {
		return
	}
	if !known.changed {
		b.changed = append(b.changed, id)
	}
	known.count--
	known.changed = true
	b.known[id] = known
}

// move copies a body to the current segment. One that cannot be read stays.
func (b *bodies) move(id uint64) {
	db, old := b.edit.db, b.find(id)
	body, err := db.readExtent(old.extent)
	if err != nil {
		if db.repeats.allow() {
			db.log.Error("the embedded store cannot read a body", "cause", err.Error())
		}
		return
	}
	b.record(id, holders{old.count, b.segments.write(body, true)})
	b.segments.release(id, old.extent)
}

func (b *bodies) saveHolders() {
	for _, id := range b.changed {
		if h := b.known[id].holders; h.count > 0 {
			b.save(id, h)
		} else {
			b.delete(id, h.extent)
		}
	}
	b.changed = b.changed[:0]
	if len(b.known) > maxKnownBodies {
		clear(b.known)
	}
}

func (b *bodies) delete(id uint64, at extent) {
	delete(b.known, id)
	b.edit.delete(kindHolders.key(id, 0))
	b.garbage.add(garbage{records: kindHolders.of(id), likely: recordSize, atMost: recordSize})
	if at.segment != 0 {
		b.segments.release(id, at)
		b.garbage.add(garbage{records: kindTenant.of(at.segment)})
		return
	}
	b.edit.delete(kindBody.key(id, 0))
	b.garbage.add(garbage{bodies: kindBody.of(id), likely: at.size, atMost: at.size})
}
