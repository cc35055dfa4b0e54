package semantics

import (
	"context"
	"slices"
)

// How a member of a fleet uses a client id.
const (
	idFree = iota
	idHeld
	idBusy
)

// wantedID is a client id of the asking member's. A holder from before Since does not count.
type wantedID struct {
	ID     string
	Shares bool
	Since  int64
}

// holdsClientIDs is answered with the use of each.
type holdsClientIDs struct{ Wanted []wantedID }

func (h holdsClientIDs) answer(_ context.Context, f *fleet) (any, error) {
	c, uses := &f.broker.clients, make([]int, len(h.Wanted))
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, wanted := range h.Wanted {
		switch holder := c.inTheWay(wanted.ID, wanted.Shares); {
		// One that is not in the roster yet is still asking for the id.
		case holder == nil || wanted.Since != 0 && (holder.since < wanted.Since || !c.roster.has(holder)):
		case holder.busy.Load():
			uses[i] = idBusy
		default:
			uses[i] = idHeld
		}
	}
	return uses, nil
}

func (f *fleet) usesOf(wanted []wantedID) []int {
	uses := make([]int, len(wanted))
	for _, answer := range askEach[[]int](f.running, f, f.InReach(), holdsClientIDs{wanted}) {
		for i, use := range answer {
			uses[i] = max(uses[i], use)
		}
	}
	return uses
}

func (f *fleet) useOfID(s *Session) int {
	if f == nil {
		return idFree
	}
	return f.usesOf([]wantedID{{ID: s.clientID, Shares: s.sharesID}})[0]
}

// endSuperseded closes the connections whose client id was taken while this gateway was out of reach.
func (f *fleet) endSuperseded() {
	named := slices.DeleteFunc(f.broker.clients.roster.all(), func(s *Session) bool { return s.clientID == "" })
	wanted := make([]wantedID, len(named))
	for i, s := range named {
		wanted[i] = wantedID{s.clientID, s.sharesID, s.since}
	}
	for i, use := range f.usesOf(wanted) {
		if use != idFree {
			named[i].dismiss(errorOf(ErrInUse, "client id %q was taken by a connection to another gateway, while this one was out of reach", named[i].clientID))
		}
	}
}
