package pipe

import "math"

const (
	largestPrefetch = 500
	// roundTrips is about how often a counted receive waits for the server.
	roundTrips = 100
)

// ackWindow decides when printed messages are acknowledged. An ACK covers all
// earlier messages too, so it only needs to remember the latest ids.
//
// A server delivers as many messages as were acknowledged, plus the prefetch,
// and each delivery raises a count. To be sent no more than it was asked to take,
// a receiver holds back the ACKs of its last prefetch until it leaves. A small
// count gets a prefetch of 1, and then nothing waits.
type ackWindow struct {
	prefetch int
	printed  int
	// earlyLimit is how many messages may be acknowledged while subscribed.
	earlyLimit int
	// early and held are the latest unacknowledged ids within that limit and past it.
	early, held string
}

// newAckWindow takes the number of messages wanted, or 0 for no limit.
func newAckWindow(count int) *ackWindow {
	if count == 0 {
		count = math.MaxInt
	}
	prefetch := min(max(count/roundTrips, 1), largestPrefetch)
	return &ackWindow{prefetch: prefetch, earlyLimit: count - prefetch}
}

// add records that a message was printed.
func (w *ackWindow) add(id string) {
	if w.printed++; w.printed <= w.earlyLimit {
		w.early = id
	} else {
		w.held = id
	}
}

// takeEarly returns the id to acknowledge now, if any.
func (w *ackWindow) takeEarly() string {
	id := w.early
	w.early = ""
	return id
}

// takeAll returns the id to acknowledge on leaving, if any.
func (w *ackWindow) takeAll() string {
	if w.held != "" {
		return w.held
	}
	return w.takeEarly()
}
