package rabbitmq

import (
	"cmp"
	"slices"
	"time"
)

const (
	// returnsBytes bounds the returns that wait to be sorted, over all queues.
	returnsBytes = 128 << 20
	// returnOverhead is what one takes beside its head and body, which it has as delivered and as decoded.
	returnOverhead = 768
	// returnsSilence is how long the next may take before the gathering ends without it.
	returnsSilence = 2 * time.Second
)

// returns are the first deliveries of an attachment: those that a quorum queue had taken back. It
// puts what returns again behind what has returned once and still waits, which may be younger.
// So they are gathered, and those that returned most often go first.
type returns struct {
	gathered []leasedArrival
	bytes    int64
	latestAt time.Time
	// over says that later deliveries are taken as they come.
	over bool
}

type leasedArrival struct {
	arrival
	lease *lease
}

// gatherReturn reports whether it has kept the delivery. It needs s.mu.
func (s *source) gatherReturn(a *attachment, in arrival, leased *lease) bool {
	r := &a.returns
	if r.over {
		return false
	}
	// One that its next return would drop must be renewed at once.
	if !in.endangered || s.store.isClassic() || s.store.dropsOnReturn(in.Delivery) || s.backend.gatheredBytes.Load() > returnsBytes {
		s.takeReturns(a)
		return false
	}
	if in.message == nil || !in.ambiguous && s.ledger.hasRenewed(in.identity) {
		return false // it needs no place, and its acknowledgement must not wait
	}
	size := int64(returnOverhead + 2*(len(in.message.Head())+len(in.Body)))
	s.backend.gatheredBytes.Add(size)
	r.gathered, r.bytes, r.latestAt = append(r.gathered, leasedArrival{in, leased}), r.bytes+size, time.Now()
	return true
}

// isClassic says that returns keep their places, and that a count of them is a header of the sender's.
func (s *store) isClassic() bool {
	known := s.vetted.Load()
	return known != nil && known.isClassic()
}

// haveStopped is true, for one, when another has become the queue's single active consumer.
func (r *returns) haveStopped(now time.Time) bool {
	return len(r.gathered) > 0 && now.Sub(r.latestAt) > returnsSilence
}

// takeReturns enters what is gathered in the ledger. It needs s.mu.
func (s *source) takeReturns(a *attachment) {
	gathered := s.endGathering(a)
	if len(gathered) == 0 {
		return
	}
	slices.SortStableFunc(gathered, func(x, y leasedArrival) int { return cmp.Compare(returnsOf(y.Delivery), returnsOf(x.Delivery)) })
	for _, in := range gathered {
		s.enter(a, in.arrival, in.lease)
	}
	a.hideUntil = time.Now().Add(hideLimit)
	s.work.raise()
	s.reveal()
}

func (s *source) endGathering(a *attachment) (gathered []leasedArrival) {
	s.backend.gatheredBytes.Add(-a.returns.bytes)
	gathered, a.returns = a.returns.gathered, returns{over: true}
	return gathered
}
