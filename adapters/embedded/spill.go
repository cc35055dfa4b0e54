package embedded

// Pebble copies a batch several times over, and keeps a log as large as the
// largest batch. So a group with many megabytes of small messages is written in
// several commits. The first stores an undo record, and the last, which has all
// else that the group changes, deletes it. A crash between them leaves the record,
// and messages that no one has seen, which the next Open deletes.

var undoKey = kindUndo.key(0, 0)

// undo says where a group's messages begin.
type undo struct {
	firstBodyID uint64
	ends        []storeEnd
}

type storeEnd struct{ id, end uint64 }

func (u undo) encode() []byte {
	value := appendNumbers(nil, u.firstBodyID)
	for _, s := range u.ends {
		value = appendNumbers(value, s.id, s.end)
	}
	return value
}

func parseUndo(value []byte) (undo, error) {
	p := parser{rest: value}
	u := undo{firstBodyID: p.number()}
	for p.more() {
		u.ends = append(u.ends, storeEnd{p.number(), p.number()})
	}
	return u, p.finish()
}

func (w *writer) spillIfLarge() {
	if !w.edit.isLarge() {
		return
	}
	if !w.sends.spilled {
		w.sends.spilled = true
		u := undo{firstBodyID: w.bodies.lastID + 1 - uint64(len(w.sends.bodies))}
		for _, a := range w.sends.arrivals {
			u.ends = append(u.ends, storeEnd{a.store.id, a.store.end})
		}
		w.edit.set(undoKey, u.encode())
	}
	w.edit.commit(false)
}

func (w *writer) finishSpill() {
	if w.sends.spilled {
		w.edit.delete(undoKey)
	}
}

func (w *writer) undoSpill() error {
	err := w.db.scan(kindUndo.all(), func(_, value []byte) error {
		u, err := parseUndo(value)
		if err != nil {
			return err
		}
		w.edit.deleteSpan(kindBody.fromID(u.firstBodyID))
		for _, s := range u.ends {
			for _, k := range [...]kind{kindChunk, kindTransient, kindBodyList} {
				w.edit.deleteSpan(k.between(s.id, s.end, unbounded))
			}
		}
		w.edit.delete(undoKey)
		return nil
	})
	w.edit.check(err)
	w.edit.commit(false)
	return w.edit.err
}
