package rabbitmq

import (
	"cmp"
	"slices"
	"time"

	"jmsgate/semantics"
)

// entry is a message of a claim. It keeps its position while its lease changes.
type entry struct {
	position semantics.Position
	identity identity
	bytes    kept
	// lease is nil from the end of an attachment until the message is delivered again.
	lease *lease
	// order is its place in the held queue, or 0 if it was never renewed.
	order      int64
	attempts   semantics.Attempts
	markSerial uint64
	ambiguous  bool
	// renewing says that a copy is on its way to the held queue.
	renewing bool
	// lastChance says that the broker would drop it if its lease went back.
	lastChance bool
	gone       bool
}

func (e *entry) with(m *semantics.Message) semantics.Entry {
	return semantics.Entry{Handle: semantics.Handle{Position: e.position}, Message: m, Attempts: e.attempts}
}

// ledger has the entries of a claim, and what it takes to recognise them when the
// broker delivers them again.
type ledger struct {
	scratch *scratch
	entries []*entry // by position, with some that are gone
	next    semantics.Position
	live    int

	// renewed finds entries by their order, also for a while after they are gone.
	renewed   map[int64]*entry
	lastOrder int64
	// known has the entries from before the present attachment, and those of the held queue.
	known map[identity][]*entry
	// orphans counts the live entries that have no lease.
	orphans int
	// owed counts the acknowledgements that the broker may lack. unsent says that it
	// surely lacks some.
	owed   map[identity]int
	unsent bool
}

func (l *ledger) from(at semantics.Position) []*entry {
	i, _ := slices.BinarySearchFunc(l.entries, at, func(e *entry, at semantics.Position) int { return cmp.Compare(e.position, at) })
	return l.entries[i:]
}

func (l *ledger) find(at semantics.Position) *entry {
	if rest := l.from(at); len(rest) > 0 && rest[0].position == at && !rest[0].gone {
		return rest[0]
	}
	return nil
}

func (l *ledger) add(e *entry) {
	e.position = l.next
	l.entries = append(l.entries, e)
	l.next++
	l.live++
}

// bind gives an entry a lease, and acknowledges any that it had.
func (l *ledger) bind(e *entry, to *lease) {
	if e.lease != nil {
		e.lease.discard()
	} else {
		l.orphans--
	}
	e.lease = to
}

// settle is the acknowledgement of an entry.
func (l *ledger) settle(e *entry, now time.Time) {
	if e.lease != nil {
		e.lease.acknowledge(e, now)
	} else {
		l.owe(e)
		l.unsent = true
	}
	l.remove(e)
}

// owe leaves to renewed an entry whose twin could be taken for it.
func (l *ledger) owe(e *entry) {
	if e.order != 0 {
		l.renewed[e.order] = e
		if e.ambiguous {
			return
		}
	}
	if l.owed == nil {
		l.owed = map[identity]int{}
	}
	l.owed[e.identity]++
}

func (l *ledger) remove(e *entry) {
	if e.lease == nil {
		l.orphans--
	} else if !e.renewing {
		delete(l.renewed, e.order)
	}
	l.scratch.drop(e.bytes)
	e.gone, e.bytes, e.lease = true, kept{}, nil
	if l.live--; len(l.entries) > 2*l.live+64 {
		l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool { return e.gone })
	}
}

func (l *ledger) setOrder(e *entry, order int64) {
	if l.renewed == nil {
		l.renewed = map[int64]*entry{}
	}
	e.order, l.renewed[order], l.lastOrder = order, e, max(l.lastOrder, order)
}

func (l *ledger) remember(e *entry) {
	if l.known == nil {
		l.known = map[identity][]*entry{}
	}
	l.known[e.identity] = append(l.known[e.identity], e)
}

func (l *ledger) hasRenewed(id identity) bool {
	return slices.ContainsFunc(l.known[id], func(e *entry) bool { return e.order != 0 })
}

// orphanAll is for the end of an attachment.
func (l *ledger) orphanAll() {
	l.known, l.orphans = nil, l.live
	for _, e := range l.entries {
		if e.lease, e.renewing = nil, false; !e.gone {
			l.remember(e)
		}
	}
}

// recognise finds the entry that a delivery from the main queue belongs to. If it
// finds none, spare says that the delivery repeats a message that is acknowledged,
// or that was renewed just before a crash. In doubt a message repeats, and is not lost.
func (l *ledger) recognise(id identity, redelivered, ambiguous bool) (e *entry, spare bool) {
	candidates := l.known[id]
	for i, candidate := range candidates {
		if !candidate.gone && candidate.lease == nil {
			if i == 0 { // keeps a long run of twins from being searched again
				l.known[id] = candidates[1:]
			}
			return candidate, false
		}
		if redelivered && !ambiguous && candidate.order != 0 {
			spare = true
		}
	}
	if redelivered && l.owed[id] > 0 {
		l.owed[id]--
		return nil, true
	}
	return nil, spare
}

// forgetAbsent drops what has not come back: others have consumed it, or it expired.
func (l *ledger) forgetAbsent() {
	for _, e := range slices.Clone(l.entries) {
		if !e.gone && e.lease == nil {
			l.remove(e)
		}
	}
	for order, e := range l.renewed {
		if e.gone && !e.renewing {
			delete(l.renewed, order)
		}
	}
	l.known, l.owed = nil, nil
}

func (l *ledger) clear() {
	for _, e := range l.entries {
		if !e.gone {
			l.scratch.drop(e.bytes)
		}
	}
	*l = ledger{scratch: l.scratch}
}
