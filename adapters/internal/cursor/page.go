package cursor

import "math/bits"

// PageSize is the number of positions in a page. It is part of the stored format.
const PageSize = 1024

const (
	wordBits  = 64
	pageWords = PageSize / wordBits
)

// PageStart is the first position of the page that holds position.
func PageStart(position uint64) uint64 { return position - position%PageSize }

// page has a bit for each position from start. Its methods take whole positions.
type page struct {
	start   uint64
	count   uint64
	words   [pageWords]uint64
	changed bool
	stored  bool
}

func (p *page) limit() uint64 { return p.start + PageSize }

func (p *page) word(position uint64) *uint64 { return &p.words[position%PageSize/wordBits] }

func (p *page) has(position uint64) bool { return *p.word(position)>>(position%wordBits)&1 != 0 }

// set requires that the bit is clear.
func (p *page) set(position uint64) {
	*p.word(position) |= 1 << (position % wordBits)
	p.count++
}

func (p *page) setRange(from, to uint64) (added uint64) {
	for ; from < to; from = nextWord(from) {
		fresh := mask(from, to) &^ *p.word(from)
		*p.word(from) |= fresh
		added += uint64(bits.OnesCount64(fresh))
	}
	p.count += added
	return added
}

func (p *page) clearBelow(to uint64) (removed uint64) {
	for from := p.start; from < to; from += wordBits {
		if word := p.word(from); *word != 0 {
			stale := mask(from, to) & *word
			*word &^= stale
			removed += uint64(bits.OnesCount64(stale))
		}
	}
	p.count -= removed
	return removed
}

// nextClear returns the page's limit if every bit from from on is set.
func (p *page) nextClear(from uint64) uint64 {
	for ; from < p.limit(); from = nextWord(from) {
		if pending := ^*p.word(from) >> (from % wordBits); pending != 0 {
			return from + uint64(bits.TrailingZeros64(pending))
		}
	}
	return p.limit()
}

// end is one past the highest bit that is set.
func (p *page) end() uint64 {
	for i := pageWords - 1; i >= 0; i-- {
		if p.words[i] != 0 {
			return p.start + uint64(i*wordBits+bits.Len64(p.words[i]))
		}
	}
	return p.start
}

func nextWord(position uint64) uint64 { return position - position%wordBits + wordBits }

// mask has the bits of from's word that stand for positions from from up to to.
func mask(from, to uint64) uint64 {
	return (1<<min(to-from, wordBits) - 1) << (from % wordBits)
}

func (p *page) countRange(from, to uint64) (set uint64) {
	for ; from < to; from = nextWord(from) {
		set += uint64(bits.OnesCount64(mask(from, to) & *p.word(from)))
	}
	return set
}
