package stomp

import (
	"slices"
	"sync"
	"time"
)

const (
	// largeFrame is the size from which a partly read frame counts against the intake.
	largeFrame = 512 << 10
	// intakePatience is how long a connection waits for others that finish nothing.
	// Stalled senders can therefore slow a large frame, but not stop it.
	intakePatience = 2 * time.Second
)

// intake bounds the memory of the large frames that are being read. Past its limit
// only the connection that began first reads on, so one frame always completes.
type intake struct {
	limit int

	mu      sync.Mutex
	bytes   int
	readers []*intakeShare
	// left is closed, and replaced, whenever a reader leaves.
	left chan struct{}
}

// intakeShare is one connection's part. Only its goroutine uses it.
type intakeShare struct {
	bytes     int
	impatient bool
}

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
	for in.bytes > in.limit && in.readers[0] != share && !share.impatient {
		left := in.left
		in.mu.Unlock()
		select {
		case <-left:
		case <-time.After(intakePatience):
			share.impatient = true
		}
		in.mu.Lock()
	}
}

func (in *intake) leave(share *intakeShare) {
	in.bytes -= share.bytes
	*share = intakeShare{}
	in.readers = slices.DeleteFunc(in.readers, func(other *intakeShare) bool { return other == share })
	close(in.left)
	in.left = make(chan struct{})
}
