package embedded

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/semantics"
)

// Read implements semantics.Source.
func (c *source) Read(from semantics.Position, maxBytes int) (semantics.Page, error) {
	s := c.store
	s.mu.Lock()
	r := reading{store: s, next: s.cursor.NextPending(uint64(from)), end: s.end, room: max(maxBytes, 1)}
	err := s.checkUsable()
	s.mu.Unlock()
	if err == nil && r.next < r.end {
		err = s.backend.db.view(kindChunk.between(s.id, r.next, r.end), r.fill)
	}
	if err != nil {
		return semantics.Page{}, fmt.Errorf("reading %s: %w", s.name, err)
	}
	// If the end has moved meanwhile, the watcher hears of it.
	return semantics.Page{Entries: r.entries, Next: semantics.Position(r.next), More: r.next < r.end}, nil
}

// reading is one Read under way.
type reading struct {
	store     *store
	next, end uint64
	room      int
	chunk     chunk
	entries   []semantics.Entry
}

func (r *reading) fill(iterator *pebble.Iterator) error {
	for found := iterator.First(); found; found = r.advance(iterator) {
		if err := r.chunk.readFrom(iterator); err != nil {
			return err
		}
		if err := r.checkGap(r.chunk.first); err != nil {
			return err
		}
		if err := r.decode(r.pick()); err != nil {
			return err
		}
		if r.room <= 0 || r.next >= r.end {
			return nil
		}
	}
	return r.checkGap(r.end)
}

func (r *reading) advance(iterator *pebble.Iterator) bool {
	if r.next == r.chunk.end() {
		return iterator.Next()
	}
	target := kindChunk.key(r.store.id, r.next)
	return iterator.SeekGE(target[:])
}

// checkGap moves on to where the chunks resume. Those before it must have been
// acknowledged, and trimmed, since the Read began.
func (r *reading) checkGap(resume uint64) error {
	if r.next >= resume {
		return nil
	}
	s := r.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if pending := s.cursor.NextPending(r.next); pending < resume && !s.deleted {
		return fmt.Errorf("%w: the message at position %d is missing", errDamaged, pending)
	}
	r.next = resume
	return nil
}

// pick adds entries for the chunk's pending messages, and returns the new ones.
func (r *reading) pick() []semantics.Entry {
	s, before := r.store, len(r.entries)
	s.mu.Lock()
	defer s.mu.Unlock()
	for r.next = s.cursor.NextPending(r.next); r.next < r.chunk.end() && r.room > 0; r.next = s.cursor.NextPending(r.next + 1) {
		message := &r.chunk.messages[r.next-r.chunk.first]
		r.room -= len(message.head) + len(message.body)
		r.entries = append(r.entries, semantics.Entry{
			Handle:   semantics.Handle{Position: semantics.Position(r.next), Token: message.bodyID},
			Attempts: s.marks[r.next],
		})
	}
	return r.entries[before:]
}

func (r *reading) decode(entries []semantics.Entry) (err error) {
	for i := range entries {
		message := &r.chunk.messages[uint64(entries[i].Position)-r.chunk.first]
		if entries[i].Message, err = semantics.DecodeMessage(message.head, message.body); err != nil {
			return fmt.Errorf("position %d: %w", entries[i].Position, err)
		}
	}
	return nil
}
