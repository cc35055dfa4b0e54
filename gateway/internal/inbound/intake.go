package inbound

import (
	"slices"
	"sync"
	"time"
)

const (
	// largeFrame is the size from which a partly read frame counts against the intake.
	largeFrame = 512 << 10
	// intakePatience is how long the first in line may keep others waiting. It then goes
	// to the back, so stalled senders can slow a large frame but not stop it.
	intakePatience = 2 * time.Second
)

// intake bounds the memory of the large frames that are being read. Past its limit
// only the first in line reads on, so one frame always completes.
type intake struct {
	limit int

	mu      sync.Mutex
	bytes   int
	readers []*intakeShare
	// moved is closed, and replaced, whenever the line changes.
	moved chan struct{}
}

// intakeShare is one connection's part. Only its goroutine uses it.
type intakeShare struct{ bytes int }

// hold records how much a connection has buffered, and waits until it may read more.
func (in *intake) hold(share *intakeShare, buffered int) {
	if buffered < largeFrame && share.bytes == 0 {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if buffered < share.bytes {
		in.leave(share)
	}
	if buffered < largeFrame {
		return
	}
	if share.bytes == 0 {
		in.readers = append(in.readers, share)
	}
	in.bytes += buffered - share.bytes
	share.bytes = buffered
	for in.bytes > in.limit && in.readers[0] != share {
		moved := in.moved
		in.mu.Unlock()
		select {
		case <-moved:
		case <-time.After(intakePatience):
		}
		in.mu.Lock()
		if moved == in.moved {
			in.setLine(append(in.readers[1:], in.readers[0]))
		}
	}
}

func (in *intake) leave(share *intakeShare) {
	in.bytes -= share.bytes
	share.bytes = 0
	in.setLine(slices.DeleteFunc(in.readers, func(other *intakeShare) bool { return other == share }))
}

func (in *intake) setLine(readers []*intakeShare) {
	close(in.moved)
	in.readers, in.moved = readers, make(chan struct{})
}
