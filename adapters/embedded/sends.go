package embedded

import "jmsgate/semantics"

// sends is the messages of the group at hand.
type sends struct {
	arrivals []*arrival // those past its length are kept for reuse
	bodies   []newBody
	spilled  bool
}

// arrival is what a group adds to one store.
type arrival struct {
	store   *store
	entries []semantics.Entry
}

type newBody struct {
	id         uint64
	bytes      []byte
	persistent bool
	holders
}

func (w *writer) place(send *semantics.Send) {
	message := send.Message
	var bodyID uint64
	if copies := liveCopies(send); storedApart(uint64(len(message.Body())), copies) {
		bodyID = w.bodies.newID()
		w.sends.bodies = append(w.sends.bodies, newBody{bodyID, message.Body(), message.Persistent(), holders{count: copies}})
	}
	for _, to := range send.To {
		s := to.(*store)
		if s.deleted {
			continue
		}
		a := w.sends.arrivalAt(s)
		position := s.end + uint64(len(a.entries))
		a.entries = append(a.entries, semantics.Entry{
			Handle:  semantics.Handle{Position: semantics.Position(position), Token: bodyID},
			Message: message,
		})
		if message.Persistent() {
			s.persistentEnd, w.syncOwed = position+1, true
		}
	}
}

func (g *sends) arrivalAt(s *store) *arrival {
	if s.arrival != nil {
		return s.arrival
	}
	if n := len(g.arrivals); n < cap(g.arrivals) && g.arrivals[:n+1][n] != nil {
		g.arrivals = g.arrivals[:n+1]
	} else {
		g.arrivals = append(g.arrivals, &arrival{})
	}
	s.arrival = g.arrivals[len(g.arrivals)-1]
	s.arrival.store = s
	return s.arrival
}

// writeSends must come first in a commit, as it may spill.
func (w *writer) writeSends() {
	for i := range w.sends.bodies {
		w.spillIfLarge()
		w.bodies.write(&w.sends.bodies[i])
	}
	w.segments.sync()
	for _, a := range w.sends.arrivals {
		for entries := a.entries; len(entries) > 0; {
			w.spillIfLarge()
			count, size := nextChunk(entries)
			w.writeChunk(a.store, entries[:count], size)
			entries = entries[count:]
		}
	}
	// These are in the last commit, so undoing a spill leaves no claim on a segment.
	for _, body := range w.sends.bodies {
		w.bodies.record(body.id, body.holders)
	}
	w.finishSpill()
}

func (w *writer) writeChunk(s *store, entries []semantics.Entry, size int) {
	last := uint64(entries[len(entries)-1].Position)
	appendChunk(w.edit.reserve(kindChunk.key(s.id, last), size), entries)
	s.messageSize = (3*s.messageSize + uint64(size/len(entries))) / 4
	if w.writeList(kindTransient.key(s.id, last), entries, isTransient) {
		s.transientEnd = last + 1
	}
	if w.writeList(kindBodyList.key(s.id, last), entries, holdsBody) {
		s.bodyListEnd = last + 1
	}
}

func (w *writer) writeList(k key, entries []semantics.Entry, wanted func(*semantics.Entry) bool) (written bool) {
	e := w.edit
	if e.scratch = appendList(e.scratch[:0], entries, wanted); len(e.scratch) == 0 {
		return false
	}
	e.set(k, e.scratch)
	return true
}

// publish lets readers see the messages. Pebble shows them before they are
// durable, so readers stop at a store's end.
func (g *sends) publish() {
	for _, a := range g.arrivals {
		a.store.mu.Lock()
		a.store.end += uint64(len(a.entries))
		a.store.mu.Unlock()
	}
	for _, a := range g.arrivals {
		if watcher := a.store.watcher(); watcher != nil {
			watcher.Arrived(a.entries)
		}
	}
}

func (g *sends) reset() {
	const maxKeptEntries = 16 * kib
	for _, a := range g.arrivals {
		clear(a.entries)
		if cap(a.entries) > maxKeptEntries {
			a.entries = nil
		}
		a.store.arrival = nil
		a.store, a.entries = nil, a.entries[:0]
	}
	clear(g.bodies)
	*g = sends{arrivals: g.arrivals[:0], bodies: g.bodies[:0]}
}
