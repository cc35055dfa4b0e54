package cursor

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

const pageBytes = PageSize / 8

// MaxPosition bounds the positions that a cursor takes.
const MaxPosition = 1 << 63

// Saver stores the parts of a cursor. All the calls of one Save must be stored
// atomically, or else in their order.
type Saver interface {
	SetFloor(floor uint64)
	// SetPage may keep bitmap. full says that the whole page is acknowledged.
	SetPage(start uint64, bitmap []byte, full bool)
	DeletePage(start uint64)
}

// Save hands over what has changed since the last Save or Restore.
func (c *Cursor) Save(to Saver) {
	if c.floor != c.savedFloor {
		c.savedFloor = c.floor
		to.SetFloor(c.floor)
	}
	for _, p := range c.changed {
		p.changed = false
		if p.count > 0 {
			p.stored = true
			to.SetPage(p.start, p.bitmap(), p.count == PageSize)
			continue
		}
		if p.stored {
			to.DeletePage(p.start)
		}
		delete(c.pages, p.start)
	}
	clear(c.changed)
	c.changed, c.recent = c.changed[:0], nil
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

// RestorePage adds a stored page. Pages may come in any order.
func (c *Cursor) RestorePage(start uint64, bitmap []byte) error {
	if start%PageSize != 0 || start >= MaxPosition || len(bitmap) != pageBytes || c.find(start) != nil {
		return fmt.Errorf("the page of acknowledgements at position %d is damaged", start)
	}
	p := c.findOrAdd(start)
	p.stored = true
	p.load(bitmap)
	c.pastFloor += p.count
	c.clearBelowFloor(p)
	if p.count == 0 {
		c.noteChange(p)
	}
	c.raiseFloor(c.floor)
	return nil
}

func (p *page) load(bitmap []byte) {
	for i := range p.words {
		p.words[i] = binary.LittleEndian.Uint64(bitmap[8*i:])
		p.count += uint64(bits.OnesCount64(p.words[i]))
	}
}
