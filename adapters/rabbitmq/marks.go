package rabbitmq

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

const (
	markSize        = len(identity{}) + 16
	marksPerMessage = 1024
	// maxMarkMessages beyond those of a snapshot cause a new snapshot.
	maxMarkMessages = 32
)

// marks keeps the Attempts of messages in the held queue, as numbered messages of
// changes. A snapshot is the same with every mark in it. The messages before it are
// acknowledged once it is confirmed, so a crash leaves them, or both.
type marks struct {
	current map[identity]semantics.Attempts
	// unclaimed has those that were loaded, and whose message has not been leased yet.
	unclaimed map[identity]bool
	changed   map[identity]bool
	// unsaved says that a change is more than the removal of a mark.
	unsaved bool

	stored    []markMessage
	lastOrder int64
	// obsolete is the order of the last message that a snapshot has replaced.
	obsolete      int64
	needsSnapshot bool
	writing       bool
	writingMarks  bool
}

type markMessage struct {
	order int64
	lease *lease
	body  []byte // until it is loaded
}

// markWrite is a snapshot if it replaces earlier messages.
type markWrite struct {
	messages []amqp.Publishing
	changed  map[identity]bool
	replaces int64
}

func (m *marks) set(e *entry, attempts semantics.Attempts) {
	if e.attempts == attempts {
		return
	}
	e.attempts = attempts
	m.put(e.identity, attempts)
	m.change(e.identity)
	m.unsaved = m.unsaved || attempts != semantics.Attempts{}
}

func (m *marks) put(id identity, attempts semantics.Attempts) {
	if m.current == nil {
		m.current = map[identity]semantics.Attempts{}
	}
	if m.current[id] = attempts; attempts == (semantics.Attempts{}) {
		delete(m.current, id)
	}
}

func (m *marks) change(id identity) {
	if m.changed == nil {
		m.changed = map[identity]bool{}
	}
	m.changed[id] = true
}

// claim gives a loaded mark to the first message that has its identity.
func (m *marks) claim(e *entry) {
	if m.unclaimed[e.identity] {
		delete(m.unclaimed, e.identity)
		e.attempts = m.current[e.identity]
	}
}

// dropUnclaimed is for when the whole queue is leased, so others have consumed those messages.
func (m *marks) dropUnclaimed() (dropped bool) {
	for id := range m.unclaimed {
		delete(m.current, id)
		m.change(id)
	}
	dropped = len(m.unclaimed) > 0
	clear(m.unclaimed)
	return dropped
}

func (m *marks) isDirty() bool { return m.unsaved || m.writingMarks }
func (m *marks) hasWork() bool { return len(m.changed) > 0 || m.needsSnapshot }

func (m *marks) take(order int64, body []byte, leased *lease, endangered, loading bool) error {
	if len(body)%markSize != 0 {
		return errors.New("its delivery counts are damaged")
	}
	m.lastOrder = max(m.lastOrder, order)
	if order <= m.obsolete {
		leased.discard()
		return nil
	}
	if !loading {
		body = nil
	}
	m.stored = append(m.stored, markMessage{order, leased, body})
	m.needsSnapshot = m.needsSnapshot || endangered
	return nil
}

// finishLoading reads the marks on the first attachment. Later, those in memory hold.
func (m *marks) finishLoading() {
	first := m.unclaimed == nil
	slices.SortFunc(m.stored, func(a, b markMessage) int { return cmp.Compare(a.order, b.order) })
	for i := range m.stored {
		for rest := m.stored[i].body; first && len(rest) > 0; rest = rest[markSize:] {
			m.put(decodeMark(rest))
		}
		m.stored[i].body = nil
	}
	if first {
		m.unclaimed = make(map[identity]bool, len(m.current))
		for id := range m.current {
			m.unclaimed[id] = true
		}
	}
}

func (m *marks) detach() { m.stored, m.needsSnapshot = nil, len(m.stored) > 0 }

// beginWrite returns nil if there is nothing to do.
func (m *marks) beginWrite() *markWrite {
	if !m.hasWork() {
		return nil
	}
	w := &markWrite{changed: m.changed}
	ids := maps.Keys(m.changed)
	if m.needsSnapshot || len(m.current) == 0 || len(m.stored) > maxMarkMessages+2*len(m.current)/marksPerMessage {
		w.replaces, ids = m.lastOrder, maps.Keys(m.current)
	}
	for some := range slices.Chunk(slices.Collect(ids), marksPerMessage) {
		var body []byte
		for _, id := range some {
			body = appendMark(body, id, m.current[id])
		}
		m.lastOrder++
		w.messages = append(w.messages, wrapMarks(m.lastOrder, body))
	}
	m.writing, m.writingMarks = true, m.unsaved
	m.changed, m.unsaved, m.needsSnapshot = nil, false, false
	return w
}

func (m *marks) endWrite(w *markWrite, stored bool) {
	if stored {
		m.obsolete = max(m.obsolete, w.replaces)
		m.stored = slices.DeleteFunc(m.stored, func(one markMessage) bool {
			if one.order <= m.obsolete {
				one.lease.discard()
			}
			return one.order <= m.obsolete
		})
	} else {
		for id := range w.changed {
			m.change(id)
		}
		m.unsaved, m.needsSnapshot = m.unsaved || m.writingMarks, m.needsSnapshot || w.replaces > 0
	}
	m.writing, m.writingMarks = false, false
}

func appendMark(dst []byte, id identity, a semantics.Attempts) []byte {
	dst = binary.BigEndian.AppendUint32(append(dst, id[:]...), a.Deliveries)
	dst = binary.BigEndian.AppendUint32(dst, a.Failures)
	return binary.BigEndian.AppendUint64(dst, uint64(a.RetryAt))
}

func decodeMark(b []byte) (identity, semantics.Attempts) {
	id, b := identity(b), b[len(identity{}):]
	return id, semantics.Attempts{
		Deliveries: binary.BigEndian.Uint32(b), Failures: binary.BigEndian.Uint32(b[4:]), RetryAt: int64(binary.BigEndian.Uint64(b[8:])),
	}
}
