package frame

import (
	"math/bits"
	"sync"
)

const (
	smallestBuffer = 1 << 10   // what a quiet connection costs
	largestBatch   = 256 << 10 // only a single large frame grows a buffer past this
	batchStep      = 4         // the factor by which busy reads grow it
	patience       = 8         // small reads in a row before it shrinks
	poolClasses    = 14        // powers of two from smallestBuffer to 8 MiB
)

// buffer holds the bytes between a read and their parsing, and sizes itself to
// the traffic.
type buffer struct {
	block      *[]byte // the pool's handle on data
	data       []byte
	start, end int
	batchSize  int // the size that recent reads ask for
	smallReads int
}

func (b *buffer) unread() []byte { return b.data[b.start:b.end] }
func (b *buffer) free() []byte   { return b.data[b.end:] }
func (b *buffer) consume(n int)  { b.start += n }

// skipLineEnds drops heart-beats and the line ends that follow a frame.
func (b *buffer) skipLineEnds() {
	for b.start < b.end && (b.data[b.start] == '\n' || b.data[b.start] == '\r') {
		b.start++
	}
}

// filled records a read of n bytes into free.
func (b *buffer) filled(n int) {
	b.end += n
	switch {
	case b.end > len(b.data)/2: // a source that strips its own framing never fills it
		b.batchSize, b.smallReads = min(b.batchSize*batchStep, largestBatch), 0
	case b.end > b.batchSize/batchStep/2:
		b.smallReads = 0
	default:
		if b.smallReads++; b.smallReads == patience {
			b.batchSize, b.smallReads = b.batchSize/batchStep, 0
		}
	}
}

// makeRoom moves the unread bytes to the front of a block with room to read
// into, and says whether that is another block than before. frameSize is what
// the frame at the front claims to need, or zero.
func (b *buffer) makeRoom(frameSize int) (replaced bool) {
	b.batchSize = max(b.batchSize, smallestBuffer)
	unread := b.unread()
	size := b.sizeFor(len(unread), frameSize)
	if size == len(b.data) {
		if b.start > 0 {
			b.start, b.end = 0, copy(b.data, unread)
		}
		return false
	}
	old := b.block
	b.block = takeBlock(size)
	b.data = *b.block
	b.start, b.end = 0, copy(b.data, unread)
	returnBlock(old)
	return true
}

// sizeFor follows the bytes that have come. A claimed size only trims the last
// doubling, or stretches it a little, so that a body of 64 MiB does not need one
// more for its headers.
func (b *buffer) sizeFor(unread, frameSize int) int {
	if unread < b.batchSize {
		return b.batchSize
	}
	doubled := 1 << bits.Len(uint(unread))
	if _, pooled := poolFor(doubled); !pooled && unread < frameSize && frameSize < doubled+doubled/8 {
		return frameSize
	}
	return doubled
}

var pools [poolClasses]sync.Pool

func poolFor(size int) (pool *sync.Pool, pooled bool) {
	class := bits.Len(uint(size/smallestBuffer)) - 1
	if class >= poolClasses || size != smallestBuffer<<class {
		return nil, false
	}
	return &pools[class], true
}

func takeBlock(size int) *[]byte {
	if pool, pooled := poolFor(size); pooled {
		if block, found := pool.Get().(*[]byte); found {
			return block
		}
	}
	block := make([]byte, size)
	return &block
}

func returnBlock(block *[]byte) {
	if block == nil {
		return
	}
	if pool, pooled := poolFor(len(*block)); pooled {
		pool.Put(block)
	}
}
