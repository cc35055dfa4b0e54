package semantics

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// idKeeper knows a backend's duplicate ids for the whole fleet, on the member that runs its
// scheduler. A sender's gateway is granted its ids, writes them in its message's batch, and reports.
type idKeeper struct {
	duplicates
	backend *backend
	// term is the scheduler's claim, with which the keeper ends.
	term *stake
	load func() error
	// granted are the pages on their way, by key.
	granted map[string]*idClaim
}

// idKeepers are this gateway's, and where the others were last found, by backend.
type idKeepers struct {
	mu    sync.Mutex
	here  map[string]*idKeeper
	found sync.Map
}

func keeperKey(on *backend) string { return stakeKey(on.scheduler.rungs[0].target) }

func (f *fleet) keeperHere(backendName string) (*idKeeper, error) {
	on := f.broker.backends[backendName]
	if on == nil || !isClosed(f.ready) || on.isRecovering() || !on.scheduler.rungs[0].holds() {
		return nil, errMoved
	}
	term := f.stakes.claimOn(keeperKey(on))
	f.keepers.mu.Lock()
	k := f.keepers.here[backendName]
	if k == nil || k.term != term {
		k = &idKeeper{backend: on, term: term, granted: map[string]*idClaim{}}
		k.load, f.keepers.here[backendName] = sync.OnceValue(func() error { return k.read(on) }), k
	}
	f.keepers.mu.Unlock()
	if term == nil {
		return nil, errMoved
	}
	err := k.load()
	if err != nil {
		f.keepers.mu.Lock()
		defer f.keepers.mu.Unlock()
		delete(f.keepers.here, backendName)
	}
	return k, err
}

func askKeeper[T any](f *fleet, on *backend, question Question) (value T, err error) {
	err = f.untilOwned(func() error {
		member, known := f.keepers.found.Load(on.name)
		if !known {
			if member, _ = f.ownerOf(keeperKey(on)); member == "" || f.stakes.claimOn(keeperKey(on)) != nil {
				member = f.Self()
			}
		}
		if value, err = ask[T](f.running, f, member.(string), question); isMoved(err) {
			f.keepers.found.Delete(on.name)
		} else if !known {
			f.keepers.found.Store(on.name, member)
		}
		return err
	})
	return value, err
}

// grantIDs is answered with whether each id is stored. The others are then the claimant's,
// unless their page is empty, which only asks.
type grantIDs struct {
	Backend, Member, Run string
	IDs                  []digest
	Pages                []string
}

func (g grantIDs) answer(_ context.Context, f *fleet) (any, error) {
	k, err := f.keeperHere(g.Backend)
	if err != nil {
		return nil, err
	}
	defer func() {
		// It may have been lost before there was a grant to settle.
		if g.Member != f.Self() && !slices.Contains(f.InReach(), g.Member) {
			f.settleGrantsOf(g.Member)
		}
	}()
	k.mu.Lock()
	defer k.mu.Unlock()
	// A claimant asks for no id that it has on its way, so its own grant is one whose answer it missed.
	if slices.ContainsFunc(g.IDs, func(id digest) bool { return k.known[id] != nil && k.known[id].run != g.Run }) {
		return nil, errIDsBusy
	}
	stored := make([]bool, len(g.IDs))
	for i, id := range g.IDs {
		claim, known := k.known[id]
		if stored[i] = known && claim == nil; stored[i] || g.Pages[i] == "" {
			continue
		}
		if claim = k.granted[g.Pages[i]]; claim == nil {
			claim = &idClaim{member: g.Member, run: g.Run}
			k.granted[g.Pages[i]] = claim
		}
		claim.ids, k.known[id] = append(claim.ids, id), claim
	}
	return stored, nil
}

// settleIDs ends the grant of a page, which this keeper or an earlier one made.
type settleIDs struct {
	Backend, Page string
	Stored        []digest
}

func (s settleIDs) answer(_ context.Context, f *fleet) (any, error) {
	k, err := f.keeperHere(s.Backend)
	if err == nil {
		k.settle(s.Page, s.Stored)
	}
	return true, err
}

func (k *idKeeper) settle(key string, stored []digest) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if claim := k.granted[key]; claim != nil {
		for _, id := range claim.ids {
			if k.known[id] == claim {
				delete(k.known, id)
			}
		}
		delete(k.granted, key)
	}
	page := &idPage{backend: k.backend, key: key}
	for _, id := range stored {
		if claim, known := k.known[id]; !known || claim != nil {
			page.ids, k.known[id] = append(page.ids, id), nil
		}
	}
	if len(page.ids) > 0 {
		k.shelve(page)
		k.tidy(page)
	}
}

// settleGrantsOf follows the loss of a member. The backend says which of its pages it stored.
func (f *fleet) settleGrantsOf(member string) {
	f.keepers.mu.Lock()
	defer f.keepers.mu.Unlock()
	for _, k := range f.keepers.here {
		k.mu.Lock()
		for key, claim := range k.granted {
			if claim.member != member {
				continue
			}
			f.broker.errands.run(func() {
				pause(f.broker.stop, desertedWait)
				if value, err := k.backend.awaitRecord(key, f.broker.stop); err == nil {
					k.settle(key, idsIn(value))
				}
			})
		}
		k.mu.Unlock()
	}
}

// clearStored asks the keepers for the ids that a session has just claimed on this gateway, and
// clears the message of each that is stored. After an error, none is claimed.
func (f *fleet) clearStored(d *duplicates, claimed []claimedSend) (err error) {
	stored := map[digest]bool{}
	for _, on := range f.broker.backends {
		question := grantIDs{Backend: on.name, Member: f.Self(), Run: f.run}
		for _, c := range claimed {
			if c.claim.backend == on {
				question.IDs, question.Pages = append(question.IDs, c.send.id), append(question.Pages, c.claim.key)
				c.claim.grantedAt = cmp.Or(c.claim.grantedAt, time.Now())
			}
		}
		var answers []bool
		if err == nil && len(question.IDs) > 0 {
			answers, err = askKeeper[[]bool](f, on, question)
		}
		for i, yes := range answers {
			if yes {
				stored[question.IDs[i]] = true
			}
		}
	}
	if err != nil || len(stored) > 0 {
		d.withdraw(claimed, func(id digest) bool { return err != nil || stored[id] })
	}
	for _, c := range claimed {
		if err == nil && stored[c.send.id] {
			c.send.message = nil
		}
	}
	return err
}

// isStale reports whether the keeper may have taken this gateway for lost since the grant.
func (c *idClaim) isStale() bool {
	return len(c.ids) > 0 && !c.grantedAt.IsZero() && time.Since(c.grantedAt) > Silence
}

// renew comes before the plan of a work that has waited long.
func (f *fleet) renew(claims []*idClaim) error {
	for _, c := range claims {
		if !c.isStale() {
			continue
		}
		stored, err := askKeeper[[]bool](f, c.backend, grantIDs{c.backend.name, f.Self(), f.run, c.ids, slices.Repeat([]string{c.key}, len(c.ids))})
		if err != nil || slices.Contains(stored, true) {
			return errorOf(ErrUnavailable, "%w: another gateway may meanwhile have stored a send with the same duplicate id; send it again", ErrRefused)
		}
	}
	return nil
}

// report tells the keeper how a claim ended. Until it knows, the ids stay claimed on this gateway.
func (f *fleet) report(claim *idClaim, stored bool) {
	question := settleIDs{Backend: claim.backend.name, Page: claim.key}
	if stored {
		question.Stored = claim.ids
	}
	for {
		if _, err := askKeeper[bool](f, claim.backend, question); err == nil || !pause(f.broker.stop, retryPause) {
			return
		}
	}
}
