package semantics

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"sync/atomic"
	"time"
)

func nowMillis() int64 { return time.Now().UnixMilli() }

// longestSleep bounds a timer that waits for a time of day, which may be stepped
// while the timer runs.
const longestSleep = time.Minute

func until(epochMillis int64) time.Duration {
	return min(time.Until(time.UnixMilli(epochMillis)), longestSleep)
}

// stamps orders events that may fall in the same millisecond, across restarts too.
type stamps struct{ last atomic.Int64 }

func (s *stamps) next() int64 { return s.after(time.Now().UnixNano() - 1) }

// after returns a stamp later than floor and than every stamp so far.
func (s *stamps) after(floor int64) int64 {
	for {
		last := s.last.Load()
		if next := max(last, floor) + 1; s.last.CompareAndSwap(last, next) {
			return next
		}
	}
}

func randomName() string {
	var random [10]byte
	_, _ = rand.Read(random[:]) // crypto/rand never returns an error
	return hex.EncodeToString(random[:])
}

// messageIDs makes the JMSMessageIDs of one session (§3.4.3).
type messageIDs struct {
	text         []byte
	prefixLength int
	count        uint64
}

// prefix begins every id, and no id of another session.
func (ids *messageIDs) prefix() []byte {
	if ids.text == nil {
		ids.text = []byte("ID:" + randomName() + "-")
		ids.prefixLength = len(ids.text)
	}
	return ids.text[:ids.prefixLength]
}

// next is valid until it is called again.
func (ids *messageIDs) next() []byte {
	var room [8]byte
	count := binary.BigEndian.AppendUint64(room[:0], ids.count)
	if ids.count < 1<<32 {
		count = count[4:]
	}
	ids.text = hex.AppendEncode(ids.prefix(), count)
	ids.count++
	return ids.text
}
