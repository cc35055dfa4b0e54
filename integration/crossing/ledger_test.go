//go:build integration && linux

package crossing

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

const bodySize = 256

// fillBody writes a message's number, and then noise that follows from it and does not compress.
func fillBody(body *[bodySize]byte, number int) {
	binary.BigEndian.PutUint64(body[:], uint64(number))
	noise := rand.NewPCG(uint64(number), 0)
	for i := 8; i < bodySize; i += 8 {
		binary.BigEndian.PutUint64(body[i:], noise.Uint64())
	}
}

var idSeed = maphash.MakeSeed()

// ledger checks what reaches a target.
type ledger struct {
	changed chan struct{}

	mu sync.Mutex
	// ids has a hash of each message's id, by its number.
	ids     []uint64
	repeats int
	fault   error
}

func newLedger() *ledger { return &ledger{changed: make(chan struct{}, 1)} }

func (l *ledger) record(id string, body []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fault == nil {
		l.fault = l.check(id, body)
	}
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *ledger) check(id string, body []byte) error {
	if len(body) != bodySize || id == "" {
		return fmt.Errorf("a message has %d bytes and the id %q", len(body), id)
	}
	var sent [bodySize]byte
	number, hash := int(binary.BigEndian.Uint64(body)), maphash.String(idSeed, id)
	switch fillBody(&sent, number); {
	case !bytes.Equal(body, sent[:]):
		return fmt.Errorf("the message %s is damaged", id)
	case number > len(l.ids):
		return fmt.Errorf("message %d came where %d was due, which is lost or overtaken", number, len(l.ids))
	case number == len(l.ids):
		l.ids = append(l.ids, hash)
	case l.ids[number] != hash:
		return fmt.Errorf("message %d came again with another id, %s", number, id)
	default:
		l.repeats++
	}
	return nil
}

// await returns once at least count different messages have come.
func (l *ledger) await(t testing.TB, count int) (arrived, repeats int) {
	t.Helper()
	for {
		l.mu.Lock()
		arrived, repeats, fault := len(l.ids), l.repeats, l.fault
		l.mu.Unlock()
		if must(t, fault); arrived >= count {
			return arrived, repeats
		}
		select {
		case <-l.changed:
		case <-time.After(patience):
			t.Fatalf("nothing more comes after %d messages of %d", arrived, count)
		}
	}
}
