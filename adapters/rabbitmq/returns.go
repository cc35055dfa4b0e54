package rabbitmq

import (
	"cmp"
	"slices"
	"time"
)

const (
	// returnsBytes bounds the returns that wait to be sorted, over all queues.
	returnsBytes = 64 << 20
	// returnOverhead is what one takes beside its body.
	returnOverhead = 1024
)

// returns are the first deliveries of an attachment: those that a quorum queue had taken back. It
// puts what returns again behind what has returned once and still waits, which may be younger.
// So they are gathered, and those that returned most often go first.
type returns struct {
	gathered []leasedArrival
	bytes    int64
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
	if !in.endangered || s.store.dropsOnReturn(in.Delivery) || s.backend.gatheredBytes.Load() > returnsBytes {
		s.takeReturns(a)
		return false
	}
	size := int64(returnOverhead + len(in.Body))
	s.backend.gatheredBytes.Add(size)
	r.gathered, r.bytes = append(r.gathered, leasedArrival{in, leased}), r.bytes+size
	return true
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
