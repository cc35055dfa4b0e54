package embedded

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

const (
	largeBody     = 8 * kib
	minSharedBody = 512
	// pieceSize bounds a value, and so each buffer that Pebble needs for a body.
	pieceSize = 128 * kib
	// maxKnownBodies bounds the counts that are kept in memory.
	maxKnownBodies = 32 * kib
)

// storedApart reports whether a body gets keys of its own, for all its copies.
func storedApart(size, copies uint64) bool { return size > minSharedBody && size*copies >= largeBody }

// bodies counts the messages that hold each body that is stored apart. A count
// changes in the same commit as the cursor, so a crash cannot make them disagree.
type bodies struct {
	edit    *edit
	garbage *garbage
	lastID  uint64
	known   map[uint64]holders // spares the disk when consumers keep up
	changed []uint64
}

type holders struct {
	count, size uint64
	changed     bool
}

func newBodies(e *edit, g *garbage) bodies {
	return bodies{edit: e, garbage: g, known: map[uint64]holders{}}
}

func (b *bodies) newID() uint64 {
	b.lastID++
	return b.lastID
}

func (b *bodies) write(body newBody, beforePiece func()) {
	size := uint64(len(body.bytes))
	b.known[body.id] = holders{count: body.holders, size: size}
	b.edit.setNumbers(kindHolders.key(body.id, 0), body.holders, size)
	for start := uint64(0); start < size; start += pieceSize {
		beforePiece()
		end := min(start+pieceSize, size)
		b.edit.set(kindBody.key(body.id, end), body.bytes[start:end])
	}
}

// release may read the disk.
func (b *bodies) release(id uint64) {
	h, ok := b.known[id]
	if !ok {
		var err error
		if h, err = b.readHolders(id); err != nil {
			b.edit.check(fmt.Errorf("reading the count of body %d: %w", id, err))
		}
	}
	if h.count == 0 {
		return
	}
	if !h.changed {
		b.changed = append(b.changed, id)
	}
	b.known[id] = holders{count: h.count - 1, size: h.size, changed: true}
}

func (b *bodies) readHolders(id uint64) (holders, error) {
	k := kindHolders.key(id, 0)
	value, closer, err := b.edit.db.pebble.Get(k[:])
	if errors.Is(err, pebble.ErrNotFound) {
		return holders{}, nil
	}
	if err != nil {
		return holders{}, err
	}
	h, err := parseHolders(value)
	return h, errors.Join(err, closer.Close())
}

func parseHolders(value []byte) (holders, error) {
	p := parser{rest: value}
	h := holders{count: p.number(), size: p.number()}
	if h.size > maxMessageSize {
		return holders{}, errDamaged
	}
	return h, p.finish()
}

func (b *bodies) saveHolders() {
	for _, id := range b.changed {
		if h := b.known[id]; h.count > 0 {
			b.known[id] = holders{count: h.count, size: h.size}
			b.edit.setNumbers(kindHolders.key(id, 0), h.count, h.size)
		} else {
			b.delete(id, h.size)
		}
	}
	b.changed = b.changed[:0]
	if len(b.known) > maxKnownBodies {
		clear(b.known)
	}
}

func (b *bodies) delete(id, size uint64) {
	delete(b.known, id)
	b.edit.delete(kindHolders.key(id, 0))
	for start := uint64(0); start < size; start += pieceSize {
		b.edit.delete(kindBody.key(id, min(start+pieceSize, size)))
	}
	b.garbage.add(garbage{bodies: kindBody.of(id), likely: size, atMost: size})
}
