package embedded

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

var errDamaged = errors.New("the stored data is damaged")

// kind is the first byte of a key. Except in a state record, two big-endian
// numbers follow: an id, and a place within what it names.
type kind byte

const (
	kindMark      kind = 'a' // store, position: Attempts
	kindFloor     kind = 'c' // store: the floor of its cursor
	kindPage      kind = 'd' // store, first position: a page of its cursor
	kindTenant    kind = 'g' // segment, body: the body's size
	kindHolders   kind = 'h' // body: the number of messages that hold it, and its extent
	kindName      kind = 'n' // store: its name; empty while it is being deleted
	kindRecord    kind = 'r' // followed by the record's own key
	kindBodyList  kind = 's' // store, last position: which messages of a chunk hold a body
	kindTransient kind = 't' // store, last position: which messages of a chunk are not persistent
	kindUndo      kind = 'u' // where an unfinished commit began
	kindChunk     kind = 'x' // store, last position: messages
	kindBody      kind = 'y' // body: its bytes, unless they are in a segment
)

// unbounded is past every id and place.
const unbounded = math.MaxUint64

const keySize = 17

type key [keySize]byte

func (k kind) key(id, place uint64) (encoded key) {
	encoded[0] = byte(k)
	binary.BigEndian.PutUint64(encoded[1:], id)
	binary.BigEndian.PutUint64(encoded[9:], place)
	return encoded
}

func parseKey(encoded []byte) (id, place uint64, err error) {
	if len(encoded) != keySize {
		return 0, 0, errDamaged
	}
	return binary.BigEndian.Uint64(encoded[1:]), binary.BigEndian.Uint64(encoded[9:]), nil
}

func recordKey(name string) []byte { return append([]byte{byte(kindRecord)}, name...) }

// span is the keys from from up to but not including to.
type span struct{ from, to []byte }

func spanOf(from, to key) span { return span{from[:], to[:]} }

func (k kind) all() span { return k.fromID(0) }

func (k kind) fromID(id uint64) span { return spanOf(k.key(id, 0), k.key(unbounded, 0)) }

func (k kind) between(id, from, to uint64) span { return spanOf(k.key(id, from), k.key(id, to)) }

func (k kind) of(id uint64) span { return k.between(id, 0, unbounded) }

// withPrefix requires a byte below 0xff in the prefix, which its kind is.
func withPrefix(prefix []byte) span {
	to := bytes.Clone(prefix)
	for to[len(to)-1] == 0xff {
		to = to[:len(to)-1]
	}
	to[len(to)-1]++
	return span{prefix, to}
}

func (s span) isEmpty() bool { return s.to == nil }

// join is the smallest span that covers both.
func (s span) join(other span) span {
	if s.isEmpty() {
		return other
	}
	if other.isEmpty() {
		return s
	}
	if bytes.Compare(other.from, s.from) < 0 {
		s.from = other.from
	}
	if bytes.Compare(other.to, s.to) > 0 {
		s.to = other.to
	}
	return s
}
