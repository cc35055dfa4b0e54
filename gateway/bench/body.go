package bench

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"time"
)

// A body starts with a stamp: run and producer (4 bytes each), then sequence,
// send time and a checksum of those (8 each). The rest is random bytes.
const stampSize = 32

type stamp struct {
	producer int
	sequence int64
	sentAt   time.Duration // on the run's clock
}

var errLeftover = errors.New("the message is from an earlier run")

// bodies makes and checks the bodies of one run. Their random part is cut from
// one long pool, which is cheaper than making it, and still leaves nothing to
// compress within a store's block.
type bodies struct {
	run     uint32
	filling int
	pool    []byte
	mask    uint64 // of offsets into pool
	spacing uint64 // between the producers' places in pool
}

func newBodies(size, producers int) *bodies {
	span := 1 << bits.Len(uint(min(max(1<<20, 64*int64(size)), 16<<20)-1))
	b := &bodies{filling: size - stampSize, mask: uint64(span - 1), spacing: uint64(span / producers)}
	b.pool = make([]byte, span+b.filling)
	_, _ = rand.Read(b.pool) // documented never to fail
	b.run = binary.LittleEndian.Uint32(b.pool)
	return b
}

func (b *bodies) fillingFor(s stamp) []byte {
	offset := (uint64(s.producer)*b.spacing + uint64(s.sequence)*uint64(b.filling)) & b.mask
	return b.pool[offset:][:b.filling]
}

func (b *bodies) append(dst []byte, s stamp) []byte {
	origin := uint64(b.run)<<32 | uint64(s.producer)
	dst = binary.LittleEndian.AppendUint64(dst, origin)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(s.sequence))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(s.sentAt))
	dst = binary.LittleEndian.AppendUint64(dst, checksum(origin, uint64(s.sequence), uint64(s.sentAt)))
	return append(dst, b.fillingFor(s)...)
}

// check compares every byte of a body with what was sent.
func (b *bodies) check(body []byte) (stamp, error) {
	if len(body) < stampSize {
		return stamp{}, fmt.Errorf("%w: %d bytes are too few for a message of this benchmark", ErrCorrupt, len(body))
	}
	origin := binary.LittleEndian.Uint64(body)
	sequence := binary.LittleEndian.Uint64(body[8:])
	sentAt := binary.LittleEndian.Uint64(body[16:])
	if binary.LittleEndian.Uint64(body[24:]) != checksum(origin, sequence, sentAt) {
		return stamp{}, fmt.Errorf("%w: a message is damaged, or another program uses the destination", ErrCorrupt)
	}
	if uint32(origin>>32) != b.run {
		return stamp{}, errLeftover
	}
	s := stamp{producer: int(uint32(origin)), sequence: int64(sequence), sentAt: time.Duration(sentAt)}
	if !bytes.Equal(body[stampSize:], b.fillingFor(s)) {
		return s, fmt.Errorf("%w: %v differs from what was sent", ErrCorrupt, s)
	}
	return s, nil
}

// checksum changes whenever one word does: each step is a bijection.
func checksum(origin, sequence, sentAt uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	sum := (origin + 1) * odd
	sum = (bits.RotateLeft64(sum, 32) ^ sequence) * odd
	return (bits.RotateLeft64(sum, 32) ^ sentAt) * odd
}

func (s stamp) String() string {
	return fmt.Sprintf("message %d of producer %d", s.sequence, s.producer)
}
