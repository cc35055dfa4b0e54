package semantics

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"
)

// rungWaits are the waits of the ladder, in seconds. The stores are named by them.
var rungWaits = [...]int64{0, 1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144}

// schedule is the part of a delayed message's head that the scheduler keeps: when
// it leaves its rung, and the stamp of its send.
type schedule []byte

var blankSchedule [16]byte

func (m *Message) schedule() schedule { return m.field(fieldSchedule) }

func (s schedule) leavesAt() int64      { return int64(binary.LittleEndian.Uint64(s)) }
func (s schedule) sentAt() int64        { return int64(binary.LittleEndian.Uint64(s[8:])) }
func (s schedule) setLeavesAt(at int64) { binary.LittleEndian.PutUint64(s, uint64(at)) }
func (s schedule) setSentAt(at int64)   { binary.LittleEndian.PutUint64(s[8:], uint64(at)) }

// rung is a store in which every message waits equally long. They therefore leave
// in the order that they came, and only the first need be in memory.
type rung struct {
	waitMillis int64
	stores     []Store
	source     Source
	wake       func()
	unread     atomic.Bool

	next  Position
	first []Entry
}

func openRung(backend Backend, seconds int64, wake func()) (*rung, error) {
	store, err := backend.Declare(Destination{Private, fmt.Sprintf("delay.%ds", seconds)})
	if err != nil {
		return nil, err
	}
	r := &rung{waitMillis: seconds * 1000, stores: []Store{store}, wake: wake}
	r.unread.Store(true)
	r.source, err = store.Open(r)
	return r, err
}

// Arrived implements Watcher.
func (r *rung) Arrived([]Entry) {
	r.unread.Store(true)
	r.wake()
}

// Lost implements Watcher. The next Read reports the cause.
func (r *rung) Lost(error) { r.Arrived(nil) }

// head returns the message that leaves next, or nil.
func (r *rung) head() (*Entry, error) {
	for len(r.first) == 0 {
		if r.first = nil; !r.unread.Swap(false) {
			return nil, nil
		}
		page, err := r.source.Read(r.next, pageBytes)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Entries {
			if len(entry.Message.schedule()) != len(blankSchedule) {
				return nil, errDamagedHead
			}
		}
		if r.first, r.next = page.Entries, page.Next; page.More {
			r.unread.Store(true)
		}
	}
	return &r.first[0], nil
}

// rewind forgets what has been read.
func (r *rung) rewind() {
	r.next, r.first = 0, nil
	r.unread.Store(true)
}
