package semantics

import (
	"crypto/sha256"
	"sync"
	"time"
)

// originalWait bounds how long a duplicate waits to learn whether its original was stored.
const originalWait = time.Minute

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
	for {
		other := d.tryClaim(s, sends)
		if other == nil {
			return nil
		}
		s.submit() // the other session may be waiting for ids of this one
		select {
		case <-other.done:
		case <-time.After(originalWait):
			return errorOf(ErrUnavailable, "backend %s has not yet said whether it stored an earlier send with the same duplicate id", other.backend.name)
		}
	}
}

// tryClaim does all or, if it returns a claim to wait for, nothing.
func (d *duplicates) tryClaim(s *Session, sends []heldSend) *idClaim {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range sends {
		// A session's own earlier work is stored before this, or this is not.
		if claim := d.known[sends[i].id]; claim != nil && claim.session != s {
			return claim
		}
	}
	for i := range sends {
		send := &sends[i]
		if _, known := d.known[send.id]; known {
			send.message = nil
		} else if send.id != (digest{}) {
			claim := s.claimFor(&send.route)
			claim.ids, d.known[send.id] = append(claim.ids, send.id), claim
		}
	}
	return nil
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
	d.mu.Lock()
	defer d.mu.Unlock()
	claim, known := d.known[id]
	return known && claim == nil
}

// conclude ends a claim.
func (d *duplicates) conclude(claim *idClaim, stored bool) {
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
	for {
		var records map[string][]byte
		err := claim.backend.applyNow(&Batch{SyncAcks: true})
		if err == nil {
			records, err = claim.backend.State(claim.key)
		}
		if err == nil || !pause(stop, retryPause) {
			d.conclude(claim, records[claim.key] != nil)
			return
		}
	}
}
