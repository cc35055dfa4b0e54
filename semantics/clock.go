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
	text  []byte
	count uint64
}

// next is valid until it is called again.
func (ids *messageIDs) next() []byte {
	if ids.count == 0 || ids.count == 1<<32 {
		ids.text, ids.count = []byte("ID:"+randomName()+"-00000000"), 0
	}
	var count [4]byte
	binary.BigEndian.PutUint32(count[:], uint32(ids.count))
	hex.Encode(ids.text[len(ids.text)-hex.EncodedLen(len(count)):], count[:])
	ids.count++
	return ids.text
}
