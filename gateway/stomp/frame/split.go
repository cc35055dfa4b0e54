package frame

import (
	"bytes"
	"iter"
	"strconv"
)

// Split yields the frames that the Append functions have written, each up to its NUL.
// What is not a whole frame, such as a heart-beat, comes last and in one piece.
func Split(frames []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := frames; len(rest) > 0; {
			size := sizeOfFirst(rest)
			if !yield(rest[:size]) {
				return
			}
			rest = bytes.TrimPrefix(rest[size:], []byte("\n"))
		}
	}
}

func sizeOfFirst(frames []byte) int {
	head, body, _ := bytes.Cut(frames, []byte("\n\n"))
	if _, value, found := bytes.Cut(head, []byte("\ncontent-length:")); found {
		value, _, _ = bytes.Cut(value, []byte("\n"))
		if length, err := strconv.Atoi(string(value)); err == nil && length >= 0 && length < len(body) {
			body = body[length:]
		}
	}
	_, rest, _ := bytes.Cut(body, []byte{0})
	return len(frames) - len(rest)
}
