package semantics

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	reachPause = 500 * time.Millisecond
	// doubtAfter is how long a backend may not answer before a member asks whether it has been deposed.
	// The backend cannot tell it so, and the others would go on taking it for the owner.
	doubtAfter = 2 * time.Second
	// Leases end with an outage. After one of so long, a member gives the others recoveryTime to get theirs back.
	outageAfter  = 4 * time.Second
	recoveryTime = 4 * time.Second
	// strangerAfter outlasts a takeover.
	strangerAfter = 15 * time.Second
)

// reach is how well a member of a fleet hears from a backend. Times are epoch milliseconds.
type reach struct {
	// askedAt is that of the oldest probe with no answer, or 0.
	askedAt, answeredAt, recoveredAt atomic.Int64
	// joinedAt is when the scheduler was last seen on this gateway, or one in reach.
	joinedAt atomic.Int64
	cutOff   atomic.Bool
}

func timeSince(epochMillis int64) time.Duration { return time.Since(time.UnixMilli(epochMillis)) }

// isRecovering reports whether leases may have ended without the gateway's having heard, as after an outage or a pause.
func (on *backend) isRecovering() bool {
	return on.traits.Leasing && (timeSince(on.answeredAt.Load()) > outageAfter || timeSince(on.recoveredAt.Load()) < recoveryTime)
}

func (r *reach) silence() time.Duration {
	if at := r.askedAt.Load(); at != 0 {
		return timeSince(at)
	}
	return 0
}

func (f *fleet) keepProbing(on *backend) {
	for pause(f.broker.stop, reachPause) {
		if on.askedAt.CompareAndSwap(0, nowMillis()); on.probe(f.running) != nil {
			continue
		}
		if timeSince(on.answeredAt.Load()) > outageAfter {
			on.recoveredAt.Store(nowMillis())
		}
		on.answeredAt.Store(nowMillis())
		if timeSince(on.joinedAt.Load()) > strangerAfter/10 {
			f.broker.errands.run(func() { f.seeScheduler(on) })
		}
		if on.askedAt.Store(0); on.cutOff.Swap(false) {
			f.broker.log.Info("a backend is in reach again", "backend", on.name)
			f.vacancies.announce()
		}
	}
}

func (f *fleet) watchReach(on *backend) {
	for pause(f.broker.stop, reachPause) {
		if !on.cutOff.Load() && on.silence() > doubtAfter && f.isDeposed(on) && on.silence() > doubtAfter {
			cause := errorOf(ErrUnavailable, "this gateway is cut off from backend %s, which others reach", on.name)
			f.broker.log.Error("leaving queues and jobs to the rest of the fleet", "cause", cause)
			on.cutOff.Store(true)
			for _, own := range f.stakes.claimsAt(on) {
				own.withdraw(cause)
			}
			f.tell(vacated{})
		}
	}
}

// checkJoined fails if the gateways that use a backend are not one fleet, as with a wrong secret or address.
func (f *fleet) checkJoined(ctx context.Context, on *backend) error {
	for f != nil && timeSince(on.joinedAt.Load()) > strangerAfter {
		if !f.seeScheduler(on) && !pause(ctx.Done(), ownerPause) {
			return errorOf(ErrUnavailable, "backend %s is led by a gateway that this one has no link to; check fleet.secret and fleet.advertise on all", on.name)
		}
	}
	return nil
}

func (f *fleet) seeScheduler(on *backend) (seen bool) {
	lock := on.scheduler.rungs[0].target
	if seen = f.stakes.claimOn(stakeKey(lock)) != nil || f.elsewhere(lock) != nil; seen {
		on.joinedAt.Store(nowMillis())
	}
	return seen
}

// isDeposed has another member try one of this gateway's claims. A backend ends all of them or none.
func (f *fleet) isDeposed(on *backend) bool {
	claims := f.stakes.claimsAt(on)
	if len(claims) == 0 {
		return false
	}
	// A private store has no native consumers to disturb.
	tried := claims[max(slices.IndexFunc(claims, func(s *stake) bool { return s.name.Kind == Private }), 0)]
	question := canClaim{on.name, tried.name}
	for _, member := range f.InReach() {
		if can, err := ask[bool](f.running, f, member, question); err == nil {
			return can
		}
	}
	return false
}

type canClaim struct {
	Backend string
	Store   Destination
}

func (c canClaim) answer(_ context.Context, f *fleet) (any, error) {
	on := f.broker.backends[c.Backend]
	if on == nil || on.silence() > doubtAfter || on.isRecovering() {
		return nil, errMoved
	}
	store, err := on.declare(c.Store)
	if err != nil {
		return nil, err
	}
	if f.stakes.standing(stakeKey(store)) == standingClaimed {
		return true, nil
	}
	r, err := startReading(store, newSignal())
	if err == nil {
		r.source.Close()
	}
	return err == nil, nil
}
