package fetch

import "time"

const (
	// ownStreak is how many records in a row show that a log has one busy writer.
	ownStreak = 1000
	// ownRest is how long the tail then leaves the log alone after each write. A
	// record of anyone else's is found up to twice as much later, and ends the streak.
	ownRest = 20 * time.Millisecond
)

// streak is a run of vouched records with no offset and no pause between them.
type streak struct {
	from, to int64
	lapses   time.Time
}

func (s *streak) spares(now time.Time) bool { return s.to-s.from >= ownStreak && now.Before(s.lapses) }

// Vouch says that the user has written the records from from up to to, outside any
// transaction, that all replicas have them, and that it need not read them. If they
// begin at the stable end, no open transaction is before them, so they are stable too.
func (u *Use) Vouch(from, to int64) {
	r, now := u.reader, time.Now()
	r.mu.Lock()
	// Other users need the records, and the tail is their quickest way.
	trusted := from <= u.extent.End && u.failure == nil && len(u.listeners) == 1
	if !trusted {
		u.own = streak{}
	} else if from == u.own.to && now.Before(u.own.lapses) {
		u.own.to, u.own.lapses = to, now.Add(ownRest)
	} else {
		u.own = streak{from, to, now.Add(ownRest)}
	}
	r.mu.Unlock()
	if trusted {
		u.advance(0, to, nil)
	}
}
