package rabbitmq

import (
	"slices"
	"time"
)

const (
	// ackDelay gathers acknowledgements, and stragglerDelay waits for those before one:
	// a run of them is one frame, while the broker searches its list for each single one.
	ackDelay       = 4 * time.Millisecond
	stragglerDelay = 50 * time.Millisecond
	// ackMemory is how long before the broker's last answer an acknowledgement may die with the broker.
	ackMemory = 2 * time.Second
)

// lease is a delivery that the broker waits to have acknowledged.
type lease struct {
	list      *leases
	consumer  *consumer
	tag       uint64
	due, sent bool
}

// acknowledgement is nil in entry if nothing is lost when it fails.
type acknowledgement struct {
	lease *lease
	entry *entry
	at    time.Time
}

func (l *lease) acknowledge(e *entry, now time.Time) {
	l.due = true
	l.list.due = append(l.list.due, acknowledgement{l, e, now})
}

func (l *lease) discard() { l.acknowledge(nil, time.Now()) }

// leases are those of one channel.
type leases struct {
	all  []*lease // by tag, with some that are sent
	open int
	due  []acknowledgement
	// recent has what was sent, in order of time.
	recent []acknowledgement
	// sentAt is when the last was sent, with an entry or without.
	sentAt time.Time
}

func (l *leases) add(tag uint64, c *consumer) *lease {
	added := &lease{list: l, consumer: c, tag: tag}
	l.all = append(l.all, added)
	l.open++
	c.open++
	return added
}

// acks is what to send: all up to a tag, if that is not 0, and then single ones.
type acks struct {
	upTo    uint64
	singles []uint64
}

func (a acks) isEmpty() bool { return a.upTo == 0 && len(a.singles) == 0 }

// take counts what it returns as sent.
func (l *leases) take(now time.Time, all bool) (taken acks) {
	for len(l.all) > 0 && l.all[0].due {
		if first := l.all[0]; !first.sent {
			taken.upTo = first.tag
		}
		l.all[0], l.all = nil, l.all[1:]
	}
	l.due = slices.DeleteFunc(l.due, func(a acknowledgement) bool {
		if a.lease.tag > taken.upTo {
			if !all && now.Sub(a.at) < stragglerDelay {
				return false
			}
			taken.singles = append(taken.singles, a.lease.tag)
		}
		a.lease.sent, l.sentAt = true, now
		a.lease.consumer.open--
		l.open--
		if a.entry != nil {
			l.recent = append(l.recent, acknowledgement{entry: a.entry, at: now})
		}
		return true
	})
	if len(l.all) > 2*l.open+64 {
		l.all = slices.DeleteFunc(l.all, func(one *lease) bool { return one.sent })
	}
	return taken
}

// age forgets old acknowledgements, when the broker has just answered.
func (l *leases) age(now time.Time) {
	for len(l.recent) > 0 && now.Sub(l.recent[0].at) > ackMemory {
		l.recent[0], l.recent = acknowledgement{}, l.recent[1:]
	}
}

// bequeath is for a channel that has closed. An acknowledgement that was sent may
// have counted, so it is not repeated on what could be a twin.
func (l *leases) bequeath(to *ledger, now time.Time) {
	for _, a := range l.due {
		if a.entry != nil {
			to.owe(a.entry)
			to.unsent = true
		}
	}
	for _, a := range l.recent {
		if (!a.entry.ambiguous || a.entry.order != 0) && now.Sub(a.at) < 3*loneHeartbeat {
			to.owe(a.entry)
		}
	}
}
