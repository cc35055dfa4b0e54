package semantics

import (
	"crypto/sha256"
	"errors"
	"sync"
	"time"
)

// originalWait bounds how long a duplicate waits to learn whether its original was stored.
const originalWait = time.Minute

var errIDsBusy = errorOf(ErrUnavailable, "the backend has not yet said whether it stored an earlier send with the same duplicate id")

// digest stands for a duplicate id at one destination. The zero digest is none.
type digest [16]byte

func digestOf(to Destination, id []byte) digest {
	var room [128]byte
	sum := sha256.Sum256(append(append(append(append(room[:0], byte(to.Kind)), to.Name...), 0), id...))
	return digest(sum[:])
}

// duplicates knows the ids that were sent lately. An id is written in its message's
// batch, so that it is never stored without the message.
type duplicates struct {
	// In a fleet it has only the ids on their way from this gateway, and idKeepers have the rest.
	fleet *fleet

	mu sync.Mutex
	// known has nil for an id that is stored, and otherwise the claim that is to store it.
	known map[digest]*idClaim
	shelves
}

// idClaim is a page of ids on its way to the backend, with one work of a session.
type idClaim struct {
	idPage
	session *Session
	to      Destination
	done    chan struct{}
	// grantedAt is when a fleet's keeper first granted some of the ids.
	grantedAt time.Time
	// A keeper's claims have these in place of a session.
	member, run string
}

// claimedSend is a send whose id a session has just claimed.
type claimedSend struct {
	send  *heldSend
	claim *idClaim
}

// dropDuplicates clears the message of each send whose id is known, and claims the other
// ids. It first waits for other sessions' sends of the same ids, which may yet fail.
func (s *Session) dropDuplicates(sends []heldSend) error {
	d := &s.broker.duplicates
	for i := range sends {
		if sends[i].id != (digest{}) {
			if err := d.load(sends[i].route.backend); err != nil {
				return err
			}
		}
	}
	for deadline, wait := time.Now().Add(originalWait), time.Millisecond; time.Now().Before(deadline); wait = min(2*wait, ownerPause) {
		claimed, repeated, other := d.tryClaim(s, sends)
		var err error
		if d.fleet != nil {
			err = d.fleet.clearStored(d, claimed)
		}
		var known <-chan struct{}
		switch {
		case other != nil:
			known, wait = other.done, time.Until(deadline)
		case err == nil:
			for _, send := range repeated {
				send.message = nil
			}
			return nil
		case !errors.Is(err, errIDsBusy):
			return err
		}
		s.submit() // the other session may be waiting for ids of this one
		pause(known, wait)
	}
	return errIDsBusy
}

// tryClaim does all or, if it returns another claim to wait for, nothing.
func (d *duplicates) tryClaim(s *Session, sends []heldSend) (claimed []claimedSend, repeated []*heldSend, other *idClaim) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range sends {
		// A session's own earlier work is stored before this, or this is not.
		if claim := d.known[sends[i].id]; claim != nil && claim.session != s {
			return nil, nil, claim
		}
	}
	for i := range sends {
		send := &sends[i]
		if _, known := d.known[send.id]; known {
			repeated = append(repeated, send)
		} else if send.id != (digest{}) {
			claim := s.claimFor(&send.route)
			if claim.ids, d.known[send.id] = append(claim.ids, send.id), claim; d.fleet != nil {
				claimed = append(claimed, claimedSend{send, claim})
			}
		}
	}
	return claimed, repeated, nil
}

// withdraw gives up some of the ids that tryClaim has just claimed.
func (d *duplicates) withdraw(claimed []claimedSend, pick func(digest) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range claimed {
		c.claim.ids = c.claim.ids[:len(c.claim.ids)-1]
	}
	for _, c := range claimed {
		if id := c.send.id; pick(id) {
			delete(d.known, id)
		} else {
			c.claim.ids = append(c.claim.ids, id)
		}
	}
}

func (s *Session) claimFor(r *route) *idClaim {
	w := s.currentWork()
	if n := len(w.claims); n > 0 && w.claims[n-1].to == r.to && len(w.claims[n-1].ids) < idsPerPage {
		return w.claims[n-1]
	}
	claim := &idClaim{idPage: s.broker.newIDPage(r.backend, r.to), session: s, to: r.to, done: make(chan struct{})}
	w.claims = append(w.claims, claim)
	return claim
}

// isStored reports whether a message with that id is.
func (d *duplicates) isStored(on *backend, id digest) bool {
	if id == (digest{}) || d.load(on) != nil {
		return false
	}
	if f := d.fleet; f != nil {
		stored, err := askKeeper[[]bool](f, on, grantIDs{Backend: on.name, IDs: []digest{id}, Pages: []string{""}})
		return err == nil && stored[0]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	claim, known := d.known[id]
	return known && claim == nil
}

// conclude ends a claim.
func (d *duplicates) conclude(claim *idClaim, stored bool) {
	if d.fleet == nil {
		d.end(claim, stored)
		return
	}
	go func() {
		d.fleet.report(claim, stored)
		d.end(claim, false)
	}()
}

func (d *duplicates) end(claim *idClaim, stored bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer close(claim.done)
	for _, id := range claim.ids {
		if d.known[id] = nil; !stored {
			delete(d.known, id)
		}
	}
	if stored {
		page := claim.idPage // the claim refers to a session, which should not stay in memory
		d.shelve(&page)
		d.tidy(&page)
	}
}

// resolve ends a claim whose outcome is unknown, once the backend can tell.
func (d *duplicates) resolve(claim *idClaim, stop <-chan struct{}) {
	value, _ := claim.backend.awaitRecord(claim.key, stop) // it fails only when the gateway stops
	d.conclude(claim, value != nil)
}
