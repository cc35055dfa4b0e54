package semantics

import (
	"encoding/binary"
	"fmt"
)

// rungWaits are the waits of the ladder, in seconds. The stores are named by them.
var rungWaits = [...]int64{0, 1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144}

func rungName(seconds int64) Destination {
	return Destination{Private, fmt.Sprintf("delay.%ds", seconds)}
}

// schedule is the part of a delayed message's head that the scheduler keeps: when
// it leaves its rung, and the stamp of its send.
type schedule []byte

var blankSchedule [16]byte

// schedule is nil if the message was not delayed.
func (m *Message) schedule() schedule {
	if m.deliveryTime() == 0 {
		return nil
	}
	if s := m.field(fieldSchedule); len(s) == len(blankSchedule) {
		return s
	}
	return nil
}

func (s schedule) leavesAt() int64      { return int64(binary.LittleEndian.Uint64(s)) }
func (s schedule) sentAt() int64        { return int64(binary.LittleEndian.Uint64(s[8:])) }
func (s schedule) setLeavesAt(at int64) { binary.LittleEndian.PutUint64(s, uint64(at)) }
func (s schedule) setSentAt(at int64)   { binary.LittleEndian.PutUint64(s[8:], uint64(at)) }

// rung is a store in which every message waits equally long. They therefore leave
// in the order that they came, and only the first need be in memory.
type rung struct {
	tap
	waitMillis int64

	// first was read through from.
	first []Entry
	from  *reading
}

// head returns the message that leaves next, or nil.
func (r *rung) head() (*Entry, error) {
	if current := r.current.Load(); len(r.first) == 0 || r.from != current {
		var err error
		r.from = current
		if r.first, err = current.read(); len(r.first) == 0 {
			return nil, err
		}
	}
	if r.first[0].Message.schedule() == nil {
		return nil, fmt.Errorf("%s has a message that is not a delayed one", r.name.Name)
	}
	return &r.first[0], nil
}
