// Package sized writes and reads byte strings that begin with their length, as the stored formats have them.
package sized

import "encoding/binary"

// Append appends value, after its length.
func Append(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// Cut returns a nil rest if the input is cut short.
func Cut(b []byte) (value, rest []byte) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, nil
	}
	end := n + int(size)
	return b[n:end:end], b[end:]
}
