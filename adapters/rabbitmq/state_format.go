package rabbitmq

import (
	"encoding/binary"
	"errors"
	"fmt"

	"jmsgate/semantics"
	"jmsgate/semantics/sized"
)

const (
	// wholeVersion is a snapshot in one message: its serial, then keys and values.
	wholeVersion = 1
	// pieceVersion has a serial, a writer and a count of parts, then keys and
	// values. A value begins with a byte of its own, and a deletion is empty.
	pieceVersion = 2
	// pieceBytes is about the most that one message holds.
	pieceBytes = 256 << 10
)

var errDamagedState = errors.New("a message of the gateway's state is damaged")

// piece is a message of the state queue: some changes, or a part of a snapshot.
type piece struct {
	// serial orders the snapshots, or the changes of one writer.
	serial uint64
	writer uint64
	// parts is how many pieces its snapshot has, and 0 for changes.
	parts   uint32
	records []semantics.Record
}

func recordSize(r semantics.Record) int { return len(r.Key) + len(r.Value) + 4 }

func (p piece) encode() []byte {
	whole := p.parts == 1
	encoded := binary.BigEndian.AppendUint64([]byte{wholeVersion}, p.serial)
	if !whole {
		encoded[0] = pieceVersion
		encoded = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(encoded, p.writer), p.parts)
	}
	for _, r := range p.records {
		if !whole && r.Value != nil {
			r.Value = append([]byte{1}, r.Value...)
		}
		encoded = sized.Append(sized.Append(encoded, []byte(r.Key)), r.Value)
	}
	return encoded
}

func decodePiece(encoded []byte) (p piece, err error) {
	var rest []byte
	switch {
	case len(encoded) > 0 && encoded[0] != wholeVersion && encoded[0] != pieceVersion:
		return p, fmt.Errorf("the gateway's state has format version %d, and this release reads up to %d", encoded[0], pieceVersion)
	case len(encoded) >= 9 && encoded[0] == wholeVersion:
		p.parts, rest = 1, encoded[9:]
	case len(encoded) >= 21 && binary.BigEndian.Uint32(encoded[17:]) != 1:
		p.writer, p.parts, rest = binary.BigEndian.Uint64(encoded[9:]), binary.BigEndian.Uint32(encoded[17:]), encoded[21:]
	default:
		return p, errDamagedState
	}
	p.serial = binary.BigEndian.Uint64(encoded[1:])
	for len(rest) > 0 {
		var key, value []byte
		key, rest = sized.Cut(rest)
		if value, rest = sized.Cut(rest); rest == nil {
			return p, errDamagedState
		}
		if p.parts != 1 && len(value) == 0 {
			value = nil
		} else if p.parts != 1 {
			value = value[1:]
		}
		p.records = append(p.records, semantics.Record{Key: string(key), Value: value})
	}
	return p, nil
}
