package progress

import "testing"

func TestLongGapBehindAHeldMessageTakesNoRows(t *testing.T) {
	const far = 1 << 40
	p, rows := New(), 0
	p.Ack(2)
	p.Skip(3, far)
	p.Save(func(string, []byte) { rows++ })
	if rows != 1 || p.NextPending(2) != far || p.Pending(0, far+5) != 7 {
		t.Fatalf("%d rows, next %d, %d pending; want 1, %d and 7", rows, p.NextPending(2), p.Pending(0, far+5), far)
	}
	p.Ack(0)
	if p.Ack(1); p.Floor() != far {
		t.Errorf("the floor is %d, want %d", p.Floor(), far)
	}
}

func TestRowsGrowWithHeldMessagesAndNotWithWhatFollowsThem(t *testing.T) {
	const held, apart = 20, 50_000
	p, rows := New(), map[string][]byte{}
	for offset := range int64(held * apart) {
		if offset%apart > 0 {
			p.Ack(offset)
		}
		if offset%1000 == 999 {
			p.Save(into(rows))
		}
	}
	p, err := Restore(rows)
	if err != nil || len(rows) > 2*held+1 {
		t.Fatalf("%d rows for %d held messages: %v", len(rows), held, err)
	}
	for offset := int64(0); offset < held*apart; offset += apart {
		if next := p.NextPending(offset + 1); !p.IsPending(offset) || next != offset+apart {
			t.Fatalf("after %d, %d is pending", offset, next)
		}
	}
}

func into(rows map[string][]byte) Put {
	return func(name string, value []byte) {
		if rows[name] = value; value == nil {
			delete(rows, name)
		}
	}
}

func FuzzRestore(f *testing.F) {
	f.Add("f0", numbers(7))
	f.Add("a0", numbers(0, 1, 5))
	f.Add("m3", numbers(1, 2, 3))
	f.Add("c3", append(numbers(9), "key"...))
	f.Add("p0", make([]byte, 128))
	f.Fuzz(func(t *testing.T, name string, value []byte) {
		rows := map[string][]byte{name: value}
		p, err := Restore(rows)
		if err != nil {
			return
		}
		p.Save(into(rows))
		if again, err := Restore(rows); err != nil || again.Floor() != p.Floor() || again.End() != p.End() {
			t.Errorf("the rows %q do not give the same progress: %v", rows, err)
		}
	})
}
