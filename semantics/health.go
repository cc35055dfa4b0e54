package semantics

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// probeWait is how long a backend may take to answer before it counts as out of reach.
const probeWait = 2 * time.Second

// backendWatch is what the broker keeps on a backend for its operators.
type backendWatch struct {
	counts   counts
	confirms confirmTimes
	failed   atomic.Int64
	asking   singleflight.Group
	pauses   atomic.Pointer[pauses]
	survey   survey
}

var confirmBounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}

type confirmTimes struct {
	// within counts by the least bound that fits. The last is for what none does.
	within [len(confirmBounds) + 1]atomic.Uint64
	sum    atomic.Int64
}

func (c *confirmTimes) read() Histogram {
	h := Histogram{Sum: time.Duration(c.sum.Load()), AtMost: map[float64]uint64{}}
	for i, bound := range confirmBounds {
		h.Count += c.within[i].Load()
		h.AtMost[bound] = h.Count
	}
	h.Count += c.within[len(confirmBounds)].Load()
	return h
}

// noteOutcome follows a client's plan that was handed in at start.
func (p *plan) noteOutcome(start time.Time, err error) {
	for i := range p.parts {
		switch watch := &p.parts[i].backend.watch; {
		case err != nil:
			watch.failed.Add(1)
		case len(p.parts[i].batch.Sends) > 0:
			took := time.Since(start)
			at, _ := slices.BinarySearch(confirmBounds[:], took.Seconds())
			watch.confirms.within[at].Add(1)
			watch.confirms.sum.Add(int64(took))
		}
	}
}

// Backends asks each backend whether it is there, and returns them by name.
func (b *Broker) Backends(ctx context.Context) []BackendView {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	views := make([]BackendView, len(b.backends))
	var probing sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(b.backends)) {
		on := b.backends[name]
		views[i] = BackendView{Name: name, Counters: on.watch.counts.read(), Confirms: on.watch.confirms.read(), FailedBatches: on.watch.failed.Load()}
		if lossy, is := on.Backend.(LossyBackend); is {
			views[i].Lost = lossy.LostRecords()
		}
		probing.Go(func() {
			if views[i].Failure = on.probe(ctx); views[i].Failure == nil {
				views[i].Failure = b.fleet.checkJoined(ctx, on)
			}
		})
	}
	probing.Wait()
	return views
}

// probe counts the longest rung, which every backend has, and which seldom changes.
func (on *backend) probe(ctx context.Context) error {
	rungs := on.scheduler.rungs
	select {
	case outcome := <-on.watch.asking.DoChan("probe", func() (any, error) { return rungs[len(rungs)-1].store.Stat() }):
		if outcome.Err != nil {
			return errorOf(ErrUnavailable, "backend %s: %w", on.name, outcome.Err)
		}
		return nil
	case <-ctx.Done():
		return errorOf(ErrUnavailable, "backend %s does not answer", on.name)
	}
}
