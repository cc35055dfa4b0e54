package semantics

import (
	"context"
	"slices"
	"sync"
)

// How far a member has come with a store. Only the backend elects; asking first spares
// the members a wait for its refusal, and tells them where the owner is.
const (
	standingNone = iota
	standingAsking
	standingOpening
	standingClaimed
)

// stake is one reason why this gateway has, or wants, the claim on a store. A nil stake is that of no fleet.
type stake struct {
	stakes *stakes
	key    string
	*target
	// vacant is closed on release.
	vacant chan struct{}

	// The lock of the stakes guards these.
	standing int
	tenure   string
	giveUp   func(error)
}

type stakes struct {
	mu    sync.Mutex
	byKey map[string][]*stake
}

// stakeKey has no backend for what clients name, since a subscription's may not be known yet.
func stakeKey(t *target) string {
	if t.name.Kind == Queue || isSubscriptionStore(t.name) {
		return t.name.String()
	}
	return t.name.String() + " " + t.backend.name
}

// reserve fails with Elsewhere if another member has the store, or comes first.
func (f *fleet) reserve(t *target) (*stake, error) {
	if f == nil {
		return nil, nil
	}
	if isClosed(f.broker.stop) {
		return nil, errorOf(errMoved, "%w", ErrShutdown)
	}
	s := f.stakes.add(t, standingAsking)
	if f.stakes.standing(s.key) < standingOpening {
		owner, standing := f.ownerOf(s.key)
		if standing > standingAsking || standing == standingAsking && owner < f.Self() || t.backend.cutOff.Load() {
			s.release()
			return nil, &Elsewhere{owner}
		}
	}
	s.change(func() { s.standing = standingOpening })
	return s, nil
}

// ownerOf names the first of the other members that have come furthest with a store.
func (f *fleet) ownerOf(key string) (owner string, furthest int) {
	members := f.InReach()
	for i, standing := range askEach[int](f.running, f, members, whoHas{key}) {
		if standing > furthest {
			owner, furthest = members[i], standing
		}
	}
	return owner, furthest
}

// whoHas is answered with a standing.
type whoHas struct{ Key string }

func (w whoHas) answer(_ context.Context, f *fleet) (any, error) {
	return f.stakes.standing(w.Key), nil
}

// standing leaves out what this gateway may be unable to serve.
func (ss *stakes) standing(key string) (furthest int) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, s := range ss.byKey[key] {
		if !s.backend.cutOff.Load() && (s.standing == standingClaimed || s.backend.silence() < doubtAfter) {
			furthest = max(furthest, s.standing)
		}
	}
	return furthest
}

func (ss *stakes) add(t *target, standing int) *stake {
	s := &stake{stakes: ss, key: stakeKey(t), target: t, vacant: make(chan struct{}), standing: standing}
	s.change(func() { ss.byKey[s.key] = append(ss.byKey[s.key], s) })
	return s
}

// claimOn returns nil unless this gateway has the claim.
func (ss *stakes) claimOn(key string) *stake {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, s := range ss.byKey[key] {
		if s.standing == standingClaimed {
			return s
		}
	}
	return nil
}

func (ss *stakes) claimsAt(on *backend) (claims []*stake) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, own := range ss.byKey {
		for _, s := range own {
			if s.standing == standingClaimed && s.backend == on {
				claims = append(claims, s)
			}
		}
	}
	return claims
}

func (s *stake) change(do func()) {
	if s != nil {
		s.stakes.mu.Lock()
		defer s.stakes.mu.Unlock()
		do()
	}
}

// claimed notes the backend's consent. giveUp must end the claim, and not block.
func (s *stake) claimed(tenure string, giveUp func(error)) {
	s.change(func() { s.standing, s.tenure, s.giveUp = standingClaimed, tenure, giveUp })
}

// withdraw ends a claim. It counts no more, though its work may take long to stop.
func (s *stake) withdraw(cause error) {
	s.change(func() { s.standing = standingNone })
	s.giveUp(cause)
}

// refused has the next try ask the members again.
func (s *stake) refused() {
	s.change(func() {
		for _, other := range s.stakes.byKey[s.key] {
			if other.standing == standingOpening {
				other.standing = standingAsking
			}
		}
	})
}

// release may be called more than once.
func (s *stake) release() {
	s.change(func() {
		if isClosed(s.vacant) {
			return
		}
		close(s.vacant)
		byKey := s.stakes.byKey
		if byKey[s.key] = slices.DeleteFunc(byKey[s.key], func(other *stake) bool { return other == s }); len(byKey[s.key]) == 0 {
			delete(byKey, s.key)
		}
	})
}

// elsewhere is an Elsewhere if another member has the claim on a store.
func (f *fleet) elsewhere(t *target) error {
	if f != nil {
		if owner, standing := f.ownerOf(stakeKey(t)); standing == standingClaimed {
			return &Elsewhere{owner}
		}
	}
	return nil
}

// stat asks the owner of a store on a backend that shows leased messages to no one else.
func (f *fleet) stat(t *target) (Stat, error) {
	stat, err := t.store.Stat()
	if f != nil && err == nil && t.backend.traits.Leasing && f.stakes.standing(stakeKey(t)) != standingClaimed {
		for _, owners := range askEach[[]int64](f.running, f, f.InReach(), depthOf{stakeKey(t)}) {
			if len(owners) > 0 {
				stat.Depth = owners[0]
			}
		}
	}
	return stat, err
}

// depthOf is answered with one depth by the owner, and with none by others.
type depthOf struct{ Key string }

func (d depthOf) answer(_ context.Context, f *fleet) (any, error) {
	own := f.stakes.claimOn(d.Key)
	if own == nil {
		return nil, nil
	}
	stat, err := own.store.Stat()
	return []int64{stat.Depth}, err
}
