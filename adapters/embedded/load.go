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

func (db *database) loadBody(id uint64) (body []byte, err error) {
	err = db.view(kindBody.of(id), func(iterator *pebble.Iterator) error {
		if !iterator.Last() {
			return semantics.ErrGone
		}
		_, size, err := parseKey(iterator.Key())
		if err != nil || size > maxMessageSize {
			return errDamaged
		}
		body, err = joinPieces(iterator, int(size))
		return err
	})
	return body, err
}

// joinPieces starts with the iterator at the last piece.
func joinPieces(iterator *pebble.Iterator, size int) ([]byte, error) {
	var body []byte
	if size > pieceSize {
		body = make([]byte, 0, size)
		iterator.First()
	}
	for ; iterator.Valid(); iterator.Next() {
		piece, err := iterator.ValueAndErr()
		if err != nil {
			return nil, err
		}
		if body = append(body, piece...); len(body) == size {
			return body, nil
		}
	}
	return nil, errDamaged
}
