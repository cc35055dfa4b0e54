package embedded

import (
	"fmt"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// remove deletes a store. Giving up its bodies can take several commits, so the
// first blanks its name; after a crash, Open finishes the job.
func (w *writer) remove(s *store) error {
	if s.deleted {
		return nil
	}
	s.mu.Lock()
	s.deleted = true
	s.mu.Unlock()
	w.edit.set(kindName.key(s.id, 0), nil)
	w.erase(s)
	w.syncOwed = true
	w.commit(true)
	s.endClaim(fmt.Errorf("%s was deleted: %w", s.name, semantics.ErrGone))
	return w.failure
}

func (w *writer) erase(s *store) {
	if s.bodyListEnd > s.trimmed {
		w.acknowledgeListed(s, kindBodyList)
	}
	w.saveCursors()
	if s.end > 0 {
		w.trimmer.trimBelow(s, s.end)
		w.edit.deleteSpan(kindPage.of(s.id))
		w.edit.delete(kindFloor.key(s.id, 0))
	}
	if len(s.marks) > 0 {
		w.edit.deleteSpan(kindMark.of(s.id))
	}
	w.edit.delete(kindName.key(s.id, 0))
	// With no positions left, later acknowledgements and marks do nothing.
	s.mu.Lock()
	s.end, s.cursor, s.marks = 0, cursor.Cursor{}, nil
	s.mu.Unlock()
}

// acknowledgeListed acknowledges the messages that the store's lists of one kind name.
func (w *writer) acknowledgeListed(s *store, lists kind) {
	const messagesPerCommit = 8 * kib
	var runs []run
	uncommitted := uint64(0)
	w.edit.check(w.db.scan(lists.between(s.id, s.trimmed, s.end), func(key, value []byte) error {
		_, last, err := parseKey(key)
		if err != nil {
			return err
		}
		if runs, err = parseList(runs[:0], last, value); err != nil {
			return err
		}
		for _, r := range runs {
			for i := range r.count {
				w.acknowledge(s, r.first+i, r.bodyID)
			}
			uncommitted += r.count
		}
		if uncommitted >= messagesPerCommit {
			uncommitted = 0
			w.commit(false)
		}
		return w.edit.err
	}))
}
