package embedded

import (
	"time"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/adapters/internal/cursor"
)

const (
	// worthThinning is the acknowledged messages of a page that pay for a look at its
	// keys. Consumers that answer a little out of turn stay below it.
	worthThinning = cursor.PageSize / 16
	// thinningTime bounds how long a sweep keeps batches waiting. The next one goes on.
	thinningTime = 20 * time.Millisecond
)

// pageRef names a page of a store's cursor.
type pageRef struct {
	store *store
	start uint64
}

// notePage takes the stored form of a page, or nil if it has none any more. A full
// page is trimmed whole.
func (t *trimmer) notePage(page pageRef, value []byte) {
	if acked := cursor.AckedIn(value); worthThinning <= acked && acked < cursor.PageSize {
		t.patchy[page] = struct{}{}
	} else {
		delete(t.patchy, page)
	}
}

// thinPages deletes the finished chunks of pages in which a message still waits,
// which would otherwise keep megabytes. The acknowledgements are in earlier commits,
// so no crash keeps a deletion without them.
func (w *writer) thinPages() {
	t, began := &w.trimmer, time.Now()
	for page := range t.patchy {
		delete(t.patchy, page)
		if w.edit.check(t.thin(page)); w.edit.isLarge() {
			w.commit(false)
		}
		if time.Since(began) >= thinningTime {
			return
		}
	}
}

// thin reads only keys: a chunk has nothing from before the key that precedes its own.
func (t *trimmer) thin(page pageRef) error {
	s, from := page.store, page.start
	return t.edit.db.view(kindChunk.between(s.id, from, from+cursor.PageSize), func(iterator *pebble.Iterator) error {
		pending := s.nextPending(from)
		for found := iterator.First(); found; found = iterator.Next() {
			_, last, err := parseKey(iterator.Key())
			if err != nil {
				return err
			}
			if pending <= last {
				pending = s.nextPending(last + 1)
				continue
			}
			value := iterator.LazyValue()
			t.deleteChunk(s, last, uint64(value.Len()))
		}
		return nil
	})
}

func (s *store) nextPending(from uint64) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cursor.NextPending(from)
}

// deleteChunk uses no range delete, as a page may have hundreds of gaps.
func (t *trimmer) deleteChunk(s *store, last, size uint64) {
	t.edit.delete(kindChunk.key(s.id, last))
	if last < s.transientEnd {
		t.edit.delete(kindTransient.key(s.id, last))
	}
	if last < s.bodyListEnd {
		t.edit.delete(kindBodyList.key(s.id, last))
	}
	t.garbage.add(garbage{chunks: kindChunk.between(s.id, last, last+1), likely: size, atMost: size})
}
