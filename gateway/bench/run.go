// Package bench puts load on any STOMP or AMQP 1.0 server, checks every delivery, and
// measures rate and latency from end to end.
//
// It is meant to share a machine with the server, so it does little for each
// message: writes are batched, the clock is read once for a batch, and nothing
// is allocated.
package bench

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const never = time.Duration(math.MaxInt64)

// run is the state of one call of Run.
type run struct {
	Options
	producerWindow int64
	bodies         *bodies
	ledgers        []*ledger // by producer
	producers      []*producer
	consumers      []*consumer
	goodbyes       []func() // after these, each reader ends with its receipt
	server         brand
	protocol       string

	epoch        time.Time
	measuredFrom atomic.Int64 // messages that were sent before this are the warm-up
	fail         context.CancelCauseFunc
	readers      sync.WaitGroup
}

// Run connects, warms up, measures and disconnects. It fails on the first faulty
// delivery, on an ERROR frame, and when nothing has moved for Options.Timeout.
func Run(ctx context.Context, options Options) (Result, error) {
	options = options.withDefaults()
	if err := options.validate(); err != nil {
		return Result{}, err
	}
	// The first failure ends the context, which closes every connection.
	ctx, fail := context.WithCancelCause(ctx)
	r := newRun(options, fail)
	result, err := r.execute(ctx)
	fail(err)
	r.readers.Wait()
	if err != nil {
		return Result{}, context.Cause(ctx)
	}
	return result, nil
}

func newRun(o Options, fail context.CancelCauseFunc) *run {
	r := &run{
		Options:        o,
		producerWindow: int64(o.Window / o.Producers),
		bodies:         newBodies(o),
		epoch:          time.Now(),
		fail:           fail,
	}
	r.measuredFrom.Store(int64(never))
	for range o.Producers {
		r.ledgers = append(r.ledgers, newLedger(o, r.producerWindow))
	}
	return r
}

// now is the run's clock. It is never zero, which is a leftover's send time.
func (r *run) now() time.Duration { return time.Since(r.epoch).Truncate(tick) + tick }

func (r *run) execute(ctx context.Context) (Result, error) {
	switch {
	case r.Requests:
		return r.requestAndReply(ctx)
	case r.Browse > 0:
		return r.browse(ctx)
	case r.Only == onlyReceive:
		return r.receiveBacklog(ctx)
	case r.Only == onlySend:
		r.sendToNobody()
	}
	if err := r.connect(ctx); err != nil {
		return Result{}, err
	}
	defer r.watchForStall()()
	if r.WarmUp > 0 {
		r.sendAndDrain(ctx, r.WarmUp, 0)
	}
	start, before := r.now(), r.tally().sent
	r.measuredFrom.Store(int64(start))
	r.sendAndDrain(ctx, r.Duration, r.Count)
	return r.finish(ctx, r.tally().sent-before, r.now()-start)
}

func (r *run) finish(ctx context.Context, messages int64, elapsed time.Duration) (Result, error) {
	for _, goodbye := range r.goodbyes {
		goodbye()
	}
	r.readers.Wait()
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	return r.result(messages, elapsed), r.checkRefusals()
}

// sendAndDrain runs all producers until the duration or the count is reached, and
// then until nothing is in flight. Zero is no bound.
func (r *run) sendAndDrain(ctx context.Context, duration time.Duration, count int64) {
	start := r.now()
	var producers sync.WaitGroup
	for i, p := range r.producers {
		producers.Go(func() { r.report("producer", i, p.produce(ctx, r.phaseOf(i, start, duration, count))) })
	}
	producers.Wait()
}

func (r *run) phaseOf(producer int, start, duration time.Duration, count int64) phase {
	ph := phase{start: start, end: never, count: math.MaxInt64}
	if duration > 0 {
		ph.end = start + min(duration, never-start)
	}
	if count > 0 {
		ph.count = shareOf(count, producer, r.Producers)
	}
	return ph
}

func shareOf(count int64, index, parts int) int64 {
	share := count / int64(parts)
	if int64(index) < count%int64(parts) {
		share++
	}
	return share
}

func (r *run) report(role string, index int, err error) {
	if err != nil {
		r.fail(fmt.Errorf("%s %d: %w", role, index, err))
	}
}
