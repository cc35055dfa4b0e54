package rabbitmq

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"

	"jmsgate/semantics"
)

const snapshotVersion = 1

var errDamagedSnapshot = errors.New("a snapshot of the gateway's state is damaged")

// snapshot is the whole state. Of several, that with the highest serial holds.
type snapshot struct {
	serial uint64
	values map[string][]byte // never changed
}

func (s snapshot) next(changes []semantics.Record) snapshot {
	values := make(map[string][]byte, len(s.values))
	maps.Copy(values, s.values)
	for _, change := range changes {
		if change.Value == nil {
			delete(values, change.Key)
		} else {
			values[change.Key] = change.Value
		}
	}
	return snapshot{s.serial + 1, values}
}

func (s snapshot) encode() []byte {
	encoded := binary.BigEndian.AppendUint64([]byte{snapshotVersion}, s.serial)
	for key, value := range s.values {
		encoded = appendSized(appendSized(encoded, []byte(key)), value)
	}
	return encoded
}

func decodeSnapshot(encoded []byte) (snapshot, error) {
	if len(encoded) < 9 {
		return snapshot{}, errDamagedSnapshot
	}
	if encoded[0] != snapshotVersion {
		return snapshot{}, fmt.Errorf("the gateway's state has format version %d, and this release reads %d", encoded[0], snapshotVersion)
	}
	s := snapshot{binary.BigEndian.Uint64(encoded[1:]), map[string][]byte{}}
	for rest := encoded[9:]; len(rest) > 0; {
		var key, value []byte
		key, rest = cutSized(rest)
		if value, rest = cutSized(rest); rest == nil {
			return snapshot{}, errDamagedSnapshot
		}
		s.values[string(key)] = value
	}
	return s, nil
}

func appendSized(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// cutSized returns a nil rest if the input is cut short.
func cutSized(b []byte) (value, rest []byte) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, nil
	}
	end := n + int(size)
	return b[n:end:end], b[end:]
}
