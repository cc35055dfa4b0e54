package semantics

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	reachPause = 500 * time.Millisecond
	// A gateway that has not reached a backend for cutOffAfter, while another has all along, gives up
	// what it owns there. The backend deposes it, but cannot tell it so.
	cutOffAfter = 4 * time.Second
	// steadyGap is the longest wait for an answer that still counts as reaching the backend.
	steadyGap = 2 * time.Second
)

// reach is how well a member of a fleet hears from a backend. Times are epoch milliseconds.
type reach struct {
	heardAt, steadySince atomic.Int64
	cutOff               atomic.Bool
}

func (r *reach) silence() time.Duration { return time.Since(time.UnixMilli(r.heardAt.Load())) }

func (f *fleet) watchReach(on *backend) {
	on.heardAt.Store(nowMillis())
	for pause(f.broker.stop, reachPause) {
		ctx, cancel := context.WithTimeout(f.running, reachPause)
		err := on.probe(ctx)
		cancel()
		switch {
		case err == nil:
			f.noteHeard(on)
		case on.cutOff.Load() || on.silence() < cutOffAfter:
		case slices.Contains(askEach[bool](f.running, f, f.InReach(), reaches{on.name}), true):
			f.giveUpAll(on)
		}
	}
}

func (f *fleet) noteHeard(on *backend) {
	if on.silence() > steadyGap {
		on.steadySince.Store(nowMillis())
	}
	if on.heardAt.Store(nowMillis()); on.cutOff.Swap(false) {
		f.broker.log.Info("a backend is in reach again", "backend", on.name)
		f.vacancies.announce()
	}
}

func (f *fleet) giveUpAll(on *backend) {
	cause := errorOf(ErrUnavailable, "this gateway is cut off from backend %s, which others reach", on.name)
	f.broker.log.Error("leaving queues and jobs to the rest of the fleet", "cause", cause)
	on.cutOff.Store(true)
	f.stakes.withdraw(func(s *stake) bool { return s.backend == on }, cause)
	f.tell(vacated{})
}

// reaches is answered with whether the member has heard from a backend steadily.
type reaches struct{ Backend string }

func (r reaches) answer(_ context.Context, f *fleet) (any, error) {
	on := f.broker.backends[r.Backend]
	return on != nil && on.silence() < steadyGap && time.Since(time.UnixMilli(on.steadySince.Load())) > cutOffAfter, nil
}
