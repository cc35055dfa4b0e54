package rabbitmq

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"jmsgate/semantics"
)

// maxWriters is how many of the latest writers a snapshot remembers.
const maxWriters = 64

// snapshot is the whole state. Beside the records it has, for each writer, the serial
// of its last changes. So changes that come again, or late, undo nothing.
type snapshot struct {
	serial uint64
	values map[string][]byte
}

// fold makes the next snapshot from all the pieces of the state queue, in its order.
func fold(pieces []piece) snapshot {
	s := snapshot{values: map[string][]byte{}}
	for _, part := range newestSnapshot(pieces) {
		s.apply(part.records)
	}
	for _, p := range pieces {
		if p.parts > 0 {
			s.serial = max(s.serial, p.serial)
		}
	}
	s.serial++
	for _, p := range changesInOrder(pieces) {
		key := string(binary.BigEndian.AppendUint64([]byte(writerKeys), p.writer))
		if last := s.values[key]; len(last) < 16 || p.serial > binary.BigEndian.Uint64(last[8:]) {
			s.apply(p.records)
			s.values[key] = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, s.serial), p.serial)
		}
	}
	s.forgetOldWriters()
	return s
}

// newestSnapshot passes over one that a crash has cut short.
func newestSnapshot(pieces []piece) (newest []piece) {
	found := map[[2]uint64][]piece{}
	for _, p := range pieces {
		if id := [2]uint64{p.serial, p.writer}; p.parts > 0 {
			found[id] = append(found[id], p)
			if len(found[id]) == int(p.parts) && (newest == nil || p.serial > newest[0].serial) {
				newest = found[id]
			}
		}
	}
	return newest
}

// changesInOrder sorts each writer's changes within the places that they have, as
// a queue may reorder what was returned to it.
func changesInOrder(pieces []piece) []piece {
	changes := slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return p.parts > 0 || len(p.records) == 0 })
	byWriter := map[uint64][]piece{}
	for _, p := range slices.SortedFunc(slices.Values(changes), func(a, b piece) int { return cmp.Compare(a.serial, b.serial) }) {
		byWriter[p.writer] = append(byWriter[p.writer], p)
	}
	for i, p := range changes {
		changes[i], byWriter[p.writer] = byWriter[p.writer][0], byWriter[p.writer][1:]
	}
	return changes
}

func (s snapshot) apply(records []semantics.Record) {
	for _, r := range records {
		if r.Value == nil {
			delete(s.values, r.Key)
		} else {
			s.values[r.Key] = bytes.Clone(r.Value) // or one record would keep its whole message
		}
	}
}

func (s snapshot) forgetOldWriters() {
	var writers []string
	for key := range s.values {
		if strings.HasPrefix(key, writerKeys) {
			writers = append(writers, key)
		}
	}
	slices.SortFunc(writers, func(a, b string) int { return bytes.Compare(s.values[b], s.values[a]) })
	for _, key := range writers[min(len(writers), maxWriters):] {
		delete(s.values, key)
	}
}

// split gives at least one piece, and their size.
func (s snapshot) split(writer uint64) (pieces []piece, size int) {
	pieces, room := []piece{{}}, pieceBytes
	for key, value := range s.values {
		r := semantics.Record{Key: key, Value: value}
		if recordSize(r) > room && room < pieceBytes {
			pieces, room = append(pieces, piece{}), pieceBytes
		}
		last := &pieces[len(pieces)-1]
		last.records, room, size = append(last.records, r), room-recordSize(r), size+recordSize(r)
	}
	for i := range pieces {
		pieces[i].serial, pieces[i].writer, pieces[i].parts = s.serial, writer, uint32(len(pieces))
	}
	return pieces, size
}
