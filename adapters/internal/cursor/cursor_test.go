package cursor

import (
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// disk is a Saver that can give the cursor back.
type disk struct {
	floor  uint64
	pages  map[uint64][]byte
	full   []uint64
	writes int
}

func newDisk() *disk { return &disk{pages: map[uint64][]byte{}} }

func (d *disk) SetFloor(floor uint64) {
	d.floor = floor
	d.writes++
}

func (d *disk) DeletePage(start uint64) {
	delete(d.pages, start)
	d.writes++
}

func (d *disk) SetPage(start uint64, value []byte) {
	d.pages[start] = value
	d.writes++
}

func (d *disk) PageFilled(start uint64) { d.full = append(d.full, start) }

func (d *disk) restore(t rapid.TB) Cursor {
	c := Restore(d.floor)
	for _, start := range slices.Sorted(maps.Keys(d.pages)) {
		if err := c.RestorePage(start, d.pages[start]); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

const modelSize = 6 * PageSize

// model has spare room at its end, which is never acknowledged.
type model [modelSize + 1]bool

func (m *model) check(t *rapid.T, c *Cursor) {
	var count, end uint64
	pending := uint64(modelSize)
	for position := uint64(modelSize); position <= modelSize; position-- {
		if m[position] {
			count, end = count+1, max(end, position+1)
		} else {
			pending = position
		}
		if c.Acked(position) != m[position] || c.NextPending(position) != pending {
			t.Fatalf("at %d: Acked %v and NextPending %d, want %v and %d", position, c.Acked(position), c.NextPending(position), m[position], pending)
		}
	}
	if c.Floor() != pending || c.Count() != count || c.End() != end {
		t.Fatalf("floor %d, count %d and end %d, want %d, %d and %d", c.Floor(), c.Count(), c.End(), pending, count, end)
	}
}

func TestCursorAgreesWithAPlainSet(t *testing.T) {
	positions := rapid.OneOf(rapid.Uint64Range(0, modelSize-1), rapid.SampledFrom([]uint64{63, 64, PageSize - 1, PageSize, 2 * PageSize, modelSize - 1}))
	rapid.Check(t, func(t *rapid.T) {
		var c Cursor
		var now, saved model
		d := newDisk()
		ack := func(t *rapid.T, position uint64) {
			if news := c.Ack(position); news == now[position] {
				t.Fatalf("Ack(%d) returned %v", position, news)
			}
			now[position] = true
		}
		t.Repeat(map[string]func(*rapid.T){
			"ack":       func(t *rapid.T) { ack(t, positions.Draw(t, "position")) },
			"ack floor": func(t *rapid.T) { ack(t, min(c.Floor(), modelSize-1)) },
			"ack range": func(t *rapid.T) {
				from, to := positions.Draw(t, "from"), positions.Draw(t, "to")
				c.AckRange(from, to)
				for ; from < to; from++ {
					now[from] = true
				}
			},
			"ack page": func(t *rapid.T) {
				start := PageStart(positions.Draw(t, "position"))
				for position := start; position < start+PageSize; position++ {
					ack(t, position)
				}
			},
			"count": func(t *rapid.T) {
				from, to := positions.Draw(t, "from"), positions.Draw(t, "to")
				var pending uint64
				for position := from; position < to; position++ {
					if !now[position] {
						pending++
					}
				}
				if got := c.Pending(from, to); got != pending {
					t.Fatalf("%d are pending, want %d", got, pending)
				}
			},
			"save": func(t *rapid.T) {
				c.Save(d)
				saved = now
				for start := range d.pages {
					if start+PageSize <= c.Floor() || start > 0 && c.Pending(start-PageSize, start+PageSize) == 0 {
						t.Fatalf("page %d is still stored, with the floor at %d", start, c.Floor())
					}
				}
			},
			"crash": func(t *rapid.T) { c, now = d.restore(t), saved },
			"":      func(t *rapid.T) { now.check(t, &c) },
		})
	})
}

func TestSaveWritesOnlyWhatChanged(t *testing.T) {
	var c Cursor
	d := newDisk()
	for _, step := range []struct {
		name     string
		from, to uint64
		writes   int
		pages    []uint64
	}{
		{"in order, only the floor", 0, 10, 1, nil},
		{"nothing new", 0, 10, 0, nil},
		{"behind a held position", 11, 2*PageSize + 1, 3, []uint64{0, PageSize, 2 * PageSize}},
		{"one more", 2*PageSize + 5, 2*PageSize + 6, 1, []uint64{0, PageSize, 2 * PageSize}},
		{"the held position", 10, 11, 3, []uint64{2 * PageSize}},
	} {
		d.writes = 0
		for position := step.from; position < step.to; position++ {
			c.Ack(position)
		}
		c.Save(d)
		if pages := slices.Sorted(maps.Keys(d.pages)); d.writes != step.writes || !slices.Equal(pages, step.pages) {
			t.Errorf("%s: %d writes left the pages %v, want %d and %v", step.name, d.writes, pages, step.writes, step.pages)
		}
	}
	if !slices.Equal(d.full, []uint64{PageSize}) {
		t.Errorf("the full pages were %v, want only the second", d.full)
	}
}

func TestAHugeGapAtTheFloorTakesNoPages(t *testing.T) {
	var c Cursor
	c.Ack(7)
	c.Ack(1 << 50)
	c.AckRange(0, 1<<50)
	d := newDisk()
	c.Save(d)
	if d.floor != 1<<50+1 || c.Count() != d.floor || len(d.pages) != 0 {
		t.Errorf("floor %d, count %d, %d pages", d.floor, c.Count(), len(d.pages))
	}
}

func TestAHeldPositionCostsTheSameHoweverManyFollow(t *testing.T) {
	const end = 5000*PageSize + 7
	var c Cursor
	d := newDisk()
	for from := uint64(1); from < end; from += 700 {
		c.AckRange(from, min(from+700, end))
		if c.Save(d); len(d.pages) > 3 || len(c.pages)+len(c.runs) > 3 {
			t.Fatalf("at %d, %d parts are stored and %d in memory", from, len(d.pages), len(c.pages)+len(c.runs))
		}
	}
	c = d.restore(t)
	if c.NextPending(0) != 0 || c.NextPending(1) != end {
		t.Errorf("%d and %d are pending after a restart, want 0 and %d", c.NextPending(0), c.NextPending(1), end)
	}
	c.Ack(0)
	if c.Save(d); d.floor != end || len(d.pages) != 0 {
		t.Errorf("floor %d and %d pages are left", d.floor, len(d.pages))
	}
}

func TestStoredPagesThatAreFullOrWithinARunAreTakenIn(t *testing.T) {
	full := slices.Repeat([]byte{0xff}, pageBytes)
	d := newDisk()
	d.pages[PageSize] = binary.BigEndian.AppendUint64(nil, 4*PageSize)
	d.pages[2*PageSize] = append([]byte{1}, make([]byte, pageBytes-1)...)
	d.pages[4*PageSize], d.pages[5*PageSize] = full, full
	c := d.restore(t)
	c.Save(d)
	if c = d.restore(t); len(d.pages) != 1 || c.Count() != 5*PageSize || c.NextPending(PageSize) != 6*PageSize {
		t.Errorf("%d parts are stored, with %d positions up to %d", len(d.pages), c.Count(), c.NextPending(PageSize))
	}
}

func FuzzRestorePage(f *testing.F) {
	f.Add(uint64(3), uint64(0), slices.Repeat([]byte{0xff}, pageBytes))
	f.Add(uint64(0), uint64(PageSize), make([]byte, pageBytes))
	f.Add(uint64(0), uint64(1), []byte{1})
	f.Add(uint64(PageSize+1), uint64(PageSize), binary.BigEndian.AppendUint64(nil, 3*PageSize))
	f.Fuzz(func(t *testing.T, floor, start uint64, bitmap []byte) {
		c := Restore(floor)
		if c.RestorePage(start, bitmap) != nil {
			return
		}
		if c.Floor() < floor || c.Acked(c.Floor()) || c.Count() > c.End() {
			t.Errorf("floor %d, count %d and end %d do not fit together", c.Floor(), c.Count(), c.End())
		}
	})
}

func BenchmarkAck(b *testing.B) {
	for name, scramble := range map[string]uint64{"in order": 0, "four consumers": 0x180} {
		b.Run(name, func(b *testing.B) {
			var c Cursor
			d := newDisk()
			for position := uint64(0); b.Loop(); position++ {
				c.Ack(position ^ scramble)
				if position%500 == 0 {
					c.Save(d)
				}
			}
		})
	}
}
