package bench

import (
	"context"
	"math"
)

// sendToNobody has the ledgers expect no delivery.
func (r *run) sendToNobody() {
	for _, l := range r.ledgers {
		for i := range l.lanes {
			l.lanes[i].Store(math.MaxInt32)
		}
	}
}

// receiveBacklog expects what an earlier run has sent. The time includes subscribing.
func (r *run) receiveBacklog(ctx context.Context) (Result, error) {
	r.measuredFrom.Store(0)
	start := r.now()
	for i, l := range r.ledgers {
		p := &producer{run: r, index: i, ledger: l}
		p.sent.Store(shareOf(r.Count, i, r.Producers))
		p.confirmed.Store(p.sent.Load() / int64(r.perReceipt()))
		r.producers = append(r.producers, p)
	}
	if err := r.connect(ctx); err != nil {
		return Result{}, err
	}
	defer r.watchForStall()()
	for i, p := range r.producers {
		r.report("producer", i, p.drain(ctx))
	}
	return r.finish(ctx, r.Count, r.now()-start)
}
