package embedded

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/semantics"
)

// Load implements semantics.Source.
func (c *source) Load(handle semantics.Handle) (body []byte, err error) {
	s, position := c.store, uint64(handle.Position)
	if err = s.checkPending(position); err == nil {
		if handle.Token != 0 {
			body, err = s.backend.db.loadBody(handle.Token)
		} else {
			body, err = s.loadFromChunk(position)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("loading a body from %s: %w", s.name, err)
	}
	return body, nil
}

func (s *store) checkPending(position uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if position >= s.end || s.cursor.Acked(position) {
		return semantics.ErrGone
	}
	return s.checkUsable()
}

// chunkCache keeps the last chunk that each store loaded from, as bodies are
// mostly loaded in order. Stores share its slots, which bounds its memory.
type chunkCache [64]atomic.Pointer[cachedChunk]

type cachedChunk struct {
	store *store
	chunk
}

func (c *cachedChunk) holds(s *store, position uint64) bool {
	return c != nil && c.store == s && c.first <= position && position < c.end()
}

func (s *store) loadFromChunk(position uint64) ([]byte, error) {
	slot := &s.backend.chunks[s.id%uint64(len(s.backend.chunks))]
	cached := slot.Load()
	if !cached.holds(s, position) {
		cached = &cachedChunk{store: s}
		err := s.backend.db.view(kindChunk.between(s.id, position, unbounded), func(iterator *pebble.Iterator) error {
			if !iterator.First() {
				return nil
			}
			return cached.readFrom(iterator)
		})
		if err != nil {
			return nil, err
		}
		if !cached.holds(s, position) {
			return nil, semantics.ErrGone
		}
		slot.Store(cached)
	}
	// A copy, so that one body does not keep the chunk in memory.
	return bytes.Clone(cached.messages[position-cached.first].body), nil
}

// loadBody takes no lock against the writer, which may move the body or reuse its
// segment meanwhile. So what it read counts only if the body is still there after.
func (db *database) loadBody(id uint64) (body []byte, err error) {
	for read := (extent{}); ; {
		h, lookupErr := db.readHolders(id)
		switch {
		case lookupErr != nil:
			return nil, lookupErr
		case h.count == 0:
			return nil, semantics.ErrGone
		case h.segment == 0:
			return db.get(kindBody.key(id, 0))
		case h.extent == read:
			return body, err
		}
		read = h.extent
		body, err = db.readExtent(read)
	}
}
