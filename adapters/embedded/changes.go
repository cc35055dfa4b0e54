package embedded

import (
	"math"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

func (w *writer) writeAcks(acks []semantics.Ack) {
	for i := range acks {
		w.acknowledge(acks[i].Source.(*source).store, uint64(acks[i].Handle.Position), acks[i].Handle.Token)
	}
}

func (w *writer) acknowledge(s *store, position, bodyID uint64) {
	if position >= s.end {
		return
	}
	s.mu.Lock()
	news := s.cursor.Ack(position)
	_, marked := s.marks[position]
	if marked {
		delete(s.marks, position)
	}
	s.mu.Unlock()
	if !news {
		return
	}
	if marked {
		w.edit.delete(kindMark.key(s.id, position))
	}
	if bodyID != 0 {
		w.bodies.release(bodyID)
	}
	if !s.acked {
		s.acked = true
		w.acked = append(w.acked, s)
	}
	w.syncOwed = w.syncOwed || position < s.persistentEnd
}

func (w *writer) writeMarks(marks []semantics.Mark) {
	for i := range marks {
		s, position := marks[i].Source.(*source).store, uint64(marks[i].Handle.Position)
		if attempts := marks[i].Attempts; s.setMark(position, attempts) {
			w.edit.setNumbers(kindMark.key(s.id, position), uint64(attempts.Deliveries), uint64(attempts.Failures), uint64(attempts.RetryAt))
			w.syncOwed = w.syncOwed || position < s.persistentEnd
		}
	}
}

// setMark reports whether the message is there to be marked.
func (s *store) setMark(position uint64, attempts semantics.Attempts) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if position >= s.end || s.cursor.Acked(position) {
		return false
	}
	if s.marks == nil {
		s.marks = map[uint64]semantics.Attempts{}
	}
	s.marks[position] = attempts
	return true
}

func parseAttempts(value []byte) (semantics.Attempts, error) {
	p := parser{rest: value}
	deliveries, failures, retryAt := p.number(), p.number(), p.number()
	if max(deliveries, failures) > math.MaxUint32 {
		return semantics.Attempts{}, errDamaged
	}
	return semantics.Attempts{Deliveries: uint32(deliveries), Failures: uint32(failures), RetryAt: int64(retryAt)}, p.finish()
}

func (w *writer) writeRecords(records []semantics.Record) {
	for _, record := range records {
		w.edit.setRecord(record.Key, record.Value)
		w.syncOwed = true
	}
}

func (w *writer) writeName(s *store) {
	w.edit.set(kindName.key(s.id, 0), append([]byte{byte(s.name.Kind)}, s.name.Name...))
	w.syncOwed = true
}

func (w *writer) saveCursors() {
	for _, s := range w.acked {
		saver := cursorSaver{trimmer: &w.trimmer, store: s}
		s.mu.Lock()
		s.cursor.Save(&saver)
		s.mu.Unlock()
		s.acked = false
		w.trimmer.trimPages(s, saver.fullPages)
		w.trimmer.trimSoon(s)
	}
	clear(w.acked)
	w.acked = w.acked[:0]
}

// cursorSaver implements cursor.Saver.
type cursorSaver struct {
	*trimmer
	store     *store
	fullPages []uint64
}

var _ cursor.Saver = (*cursorSaver)(nil)

func (c *cursorSaver) SetFloor(floor uint64) { c.edit.setNumbers(kindFloor.key(c.store.id, 0), floor) }

func (c *cursorSaver) DeletePage(start uint64) {
	c.edit.delete(kindPage.key(c.store.id, start))
	c.notePage(pageRef{c.store, start}, nil)
}

func (c *cursorSaver) SetPage(start uint64, value []byte) {
	c.edit.set(kindPage.key(c.store.id, start), value)
	c.notePage(pageRef{c.store, start}, value)
}

func (c *cursorSaver) PageFilled(start uint64) { c.fullPages = append(c.fullPages, start) }
