package bench

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"time"
)

// A body starts with a stamp: run and producer (2 bytes each), sequence and send time
// (5 each), and as much of their checksum (8) as the body has room for. The rest is filling.
const (
	fieldsSize = 14
	stampSize  = fieldsSize + 8
	// tick is the unit of a stamp's time, which lasts for 12 days.
	tick = time.Microsecond
)

type stamp struct {
	producer int
	sequence int64
	sentAt   time.Duration // on the run's clock
}

var errLeftover = errors.New("the message is from an earlier run")

// bodies makes and checks the bodies of one run. Their filling is cut from
// one long pool, which is cheaper than making it, and still leaves nothing to
// compress within a store's block.
type bodies struct {
	run       uint16
	producers int
	size      int
	filling   int
	pool      []byte
	mask      uint64 // of offsets into pool
	spacing   uint64 // between the producers' places in pool
}

func newBodies(o Options) *bodies {
	span := 1 << bits.Len(uint(min(max(1<<20, 64*int64(o.BodySize)), 16<<20)-1))
	b := &bodies{producers: o.Producers, size: o.BodySize, filling: max(o.BodySize-stampSize, 0)}
	b.mask, b.spacing = uint64(span-1), uint64(span/o.Producers)
	if o.Only == "" { // the two halves of a run share run 0
		b.run = 1 + rand.N[uint16](1<<16-1)
	}
	random := rand.NewChaCha8([32]byte{byte(b.run), byte(b.run >> 8)})
	b.pool = make([]byte, span+b.filling)
	if o.Compressible {
		fillWithRecords(b.pool, rand.New(random))
	} else {
		_, _ = random.Read(b.pool) // documented never to fail
	}
	return b
}

// fillWithRecords writes JSON that shrinks about as much as an application's does.
func fillWithRecords(pool []byte, random *rand.Rand) {
	for record := []byte(nil); len(pool) > 0; pool = pool[copy(pool, record):] {
		record = fmt.Appendf(record[:0], `{"order":%d,"status":"confirmed","currency":"EUR","quantity":%d},`, random.IntN(1e5), random.IntN(10))
	}
}

func (b *bodies) fillingFor(s stamp) []byte {
	offset := (uint64(s.producer)*b.spacing + uint64(s.sequence)*uint64(b.filling)) & b.mask
	return b.pool[offset:][:b.filling]
}

func (b *bodies) append(dst []byte, s stamp) []byte {
	// The sequence has its low 4 bytes in the first word, and its fifth in the second.
	first := uint64(b.run) | uint64(s.producer)<<16 | uint64(s.sequence)<<32
	second := (uint64(s.sequence)>>32 | uint64(s.sentAt/tick)<<8) & (1<<48 - 1)
	var encoded [stampSize]byte
	binary.LittleEndian.PutUint64(encoded[:], first)
	binary.LittleEndian.PutUint64(encoded[8:], second)
	binary.LittleEndian.PutUint64(encoded[fieldsSize:], checksum(first, second))
	return append(append(dst, encoded[:b.size-b.filling]...), b.fillingFor(s)...)
}

// check compares every byte of a body with what was sent.
func (b *bodies) check(body []byte) (stamp, error) {
	if len(body) < MinBodySize {
		return stamp{}, fmt.Errorf("%w: %d bytes are too few for a message of this benchmark", ErrCorrupt, len(body))
	}
	first, second := binary.LittleEndian.Uint64(body), binary.LittleEndian.Uint64(body[8:])&(1<<48-1)
	var sum [8]byte
	binary.LittleEndian.PutUint64(sum[:], checksum(first, second))
	if !bytes.HasPrefix(sum[:], body[fieldsSize:min(len(body), stampSize)]) {
		return stamp{}, fmt.Errorf("%w: a message is damaged, or another program uses the destination", ErrCorrupt)
	}
	s := stamp{producer: int(uint16(first >> 16)), sequence: int64(first>>32 | second&0xff<<32), sentAt: time.Duration(second>>8) * tick}
	if uint16(first) != b.run || s.producer >= b.producers {
		return stamp{}, errLeftover
	}
	if len(body) != b.size || !bytes.HasSuffix(body, b.fillingFor(s)) {
		return s, fmt.Errorf("%w: %v differs from what was sent", ErrCorrupt, s)
	}
	return s, nil
}

// checksum changes whenever one word does: each step is a bijection. Its low bytes
// depend on all bits, since the smallest body has no others.
func checksum(first, second uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	sum := (bits.RotateLeft64((first+1)*odd, 32) ^ second) * odd
	return bits.ReverseBytes64((sum ^ sum>>32) * odd)
}

func (s stamp) String() string {
	return fmt.Sprintf("message %d of producer %d", s.sequence, s.producer)
}
