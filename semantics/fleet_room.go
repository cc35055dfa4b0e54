package semantics

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	// A member takes this part of a store's room at a time, and keeps what it has not used for spareTime.
	roomShare = 32
	spareTime = 100 * time.Millisecond
	// crowdedWait is how long a send waits to learn whether those on their way really fill a store.
	crowdedWait = 2 * time.Second
)

// errCrowded is an ErrFull that may come of counting a message both on its way and in the store.
var errCrowded = errorOf(ErrFull, "crowded")

// takeRoom is a fleet's way to keep max_backlog. A member first counts the room that it wants as
// unstored, then asks the others for theirs, and then the store. So of two at once, one sees the other.
func (f *fleet) takeRoom(s *storedQueue, feeds []*pump, limit int64) error {
	b := &s.backlog
	for b.spare == 0 {
		f.backlogs.Store(s.target.name, b)
		share := max(b.room/roomShare, 1)
		coming := b.unstored.Add(share)
		for _, count := range askEach[int64](f.running, f, f.InReach(), unstoredIn{s.target.name}) {
			coming += count
		}
		fed, stat, err := s.count(feeds)
		if b.room = limit - stat.Depth - fed - coming; err == nil && b.room >= 0 {
			b.spare = share
			time.AfterFunc(spareTime, b.returnSpare)
			break
		}
		switch b.unstored.Add(-share); {
		case err != nil:
			return err
		case stat.Depth >= limit:
			return s.errFull(ErrFull, limit)
		case share == 1:
			return s.errFull(errCrowded, limit)
		}
	}
	b.spare--
	return nil
}

func (b *backlog) returnSpare() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unstored.Add(-b.spare)
	b.spare = 0
}

// awaitUncrowded lets what is on its way arrive, for a random time so that two members do not wait for each other.
func (s *Session) awaitUncrowded() {
	s.submit()
	time.Sleep(rand.N(ownerPause / 4))
}

type unstoredIn struct{ Store Destination }

func (u unstoredIn) answer(_ context.Context, f *fleet) (any, error) {
	if b, found := f.backlogs.Load(u.Store); found {
		return b.(*backlog).unstored.Load(), nil
	}
	return int64(0), nil
}
