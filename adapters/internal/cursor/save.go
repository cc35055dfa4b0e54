package cursor

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// A page is stored as its bitmap. A run is stored in place of its first page, as its end.
const (
	pageBytes = PageSize / 8
	runBytes  = 8
)

// MaxPosition bounds the positions that a cursor takes.
const MaxPosition = 1 << 63

// Saver stores the parts of a cursor. All the calls of one Save must be stored
// atomically, or else in their order.
type Saver interface {
	SetFloor(floor uint64)
	// SetPage stores a page, or a run that starts with it. It may keep value.
	SetPage(start uint64, value []byte)
	DeletePage(start uint64)
	// PageFilled says that a page past the floor has become wholly acknowledged.
	PageFilled(start uint64)
}

// Save hands over what has changed since the last Save or Restore.
func (c *Cursor) Save(to Saver) {
	if c.floor != c.savedFloor {
		c.savedFloor = c.floor
		to.SetFloor(c.floor)
	}
	for _, p := range c.changed {
		p.changed = false
		switch {
		case p.count == PageSize:
			joined := c.fold(p)
			to.SetPage(joined.from, binary.BigEndian.AppendUint64(nil, joined.to))
			to.PageFilled(p.start)
		case p.count > 0:
			p.stored = true
			to.SetPage(p.start, p.bitmap())
			continue
		case p.stored:
			to.DeletePage(p.start)
		}
		delete(c.pages, p.start)
	}
	for _, start := range c.obsolete {
		to.DeletePage(start)
	}
	clear(c.changed)
	c.changed, c.obsolete, c.recent = c.changed[:0], nil, nil
}

// AckedIn counts the acknowledged positions of a page in what was stored for it.
func AckedIn(value []byte) (acked int) {
	if len(value) == runBytes {
		return PageSize
	}
	for _, b := range value {
		acked += bits.OnesCount8(b)
	}
	return acked
}

func (p *page) bitmap() []byte {
	bitmap := make([]byte, 0, pageBytes)
	for _, word := range p.words {
		bitmap = binary.LittleEndian.AppendUint64(bitmap, word)
	}
	return bitmap
}

// Restore starts a cursor from a stored floor. RestorePage adds its pages.
func Restore(floor uint64) Cursor { return Cursor{floor: floor, savedFloor: floor} }

// RestorePage adds what SetPage stored. The starts must rise.
func (c *Cursor) RestorePage(start uint64, value []byte) error {
	end := start + PageSize
	if len(value) == runBytes {
		end = binary.BigEndian.Uint64(value)
	}
	switch {
	case len(value) != pageBytes && len(value) != runBytes, start%PageSize != 0, end%PageSize != 0, start >= end, end > MaxPosition, c.find(start) != nil:
		return fmt.Errorf("the page of acknowledgements at position %d is damaged", start)
	case c.inRun(start):
		c.obsolete = append(c.obsolete, start)
	case len(value) == runBytes:
		c.runs = append(c.runs, run{start, end})
		c.pastFloor += end - start
	default:
		c.restoreBitmap(start, value)
	}
	c.raiseFloor(c.floor)
	return nil
}

func (c *Cursor) restoreBitmap(start uint64, bitmap []byte) {
	p := c.findOrAdd(start)
	p.stored = true
	p.load(bitmap)
	c.pastFloor += p.count
	c.clearBelowFloor(p)
	if p.count == 0 || p.count == PageSize {
		c.noteChange(p)
	}
}

func (p *page) load(bitmap []byte) {
	for i := range p.words {
		p.words[i] = binary.LittleEndian.Uint64(bitmap[8*i:])
		p.count += uint64(bits.OnesCount64(p.words[i]))
	}
}
