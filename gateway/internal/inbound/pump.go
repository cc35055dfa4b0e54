package inbound

import (
	"sync"
	"time"

	"jmsgate/semantics"
)

// WriteBytes is how much a front end gathers for one system call.
const WriteBytes = 128 << 10

// writeBuffer has room for the frame that takes it past WriteBytes.
type writeBuffer [2 * WriteBytes]byte

// writeBuffers are lent only while there is something to write, so idle connections hold none.
var writeBuffers = sync.Pool{New: func() any { return new(writeBuffer) }}

// Writer speaks a front end's protocol to one client.
type Writer interface {
	// WriteEvents may gather in buffer until it returns. Not every event makes a frame.
	WriteEvents(buffer []byte, events []semantics.Event) (wrote bool, err error)
	WriteHeartBeat() error
}

// Pump empties an outbox, and returns its ending. The client is never left in silence for longer
// than heartBeat, unless that is 0. A signal on wake, which may be nil, calls w even with no events.
//
// It returns nil after a failed write. The reader still handles the frames that arrived
// before the connection broke, and then meets the same fault.
func Pump(outbox *semantics.Outbox, w Writer, heartBeat time.Duration, wake <-chan struct{}) *semantics.Ending {
	defer outbox.Abandon()
	var beatDue <-chan time.Time
	if heartBeat > 0 {
		beatDue = time.After(heartBeat)
	}
	lastWrite := time.Now()
	for {
		var wrote bool
		var err error
		switch events, ending := outbox.Take(); {
		case len(events) > 0:
			wrote, err = writeEvents(w, events)
		case ending != nil:
			return ending
		default:
			select {
			case <-outbox.Ready():
			case <-wake:
				wrote, err = writeEvents(w, nil)
			case <-beatDue:
				left := heartBeat - time.Since(lastWrite)
				if left <= 0 {
					left, err = heartBeat, w.WriteHeartBeat()
				}
				beatDue = time.After(left)
			}
		}
		if err != nil {
			return nil
		}
		if wrote && heartBeat > 0 {
			lastWrite = time.Now()
		}
	}
}

func writeEvents(w Writer, events []semantics.Event) (wrote bool, err error) {
	buffer := writeBuffers.Get().(*writeBuffer)
	defer writeBuffers.Put(buffer)
	return w.WriteEvents(buffer[:0], events)
}
