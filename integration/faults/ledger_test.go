package faults

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// promises are what a backend adds to those that all of them keep.
type promises struct {
	// acksHold says that a message whose acknowledgement was confirmed never returns.
	acksHold bool
	// noRepeats says that nothing is stored twice, neither by a transaction nor after a delay.
	noRepeats bool
	// returnsInOrder says that not only first deliveries keep their sender's order.
	returnsInOrder bool
}

var atomicPromises = promises{acksHold: true, noRepeats: true, returnsInOrder: true}

// place is a queue or a durable subscription.
type place string

// The places. The transactions take from work, and put one copy each into left and right.
const (
	plain    place = "plain"
	delayed  place = "delayed"
	consumed place = "consumed"
	hoarded  place = "hoarded"
	work     place = "work"
	left     place = "left"
	right    place = "right"
)

type key struct {
	place place
	id    int
}

// fate is what the clients know of one message in one place.
type fate struct {
	// sender numbers a connection. It is 0 for what a transaction forwarded.
	sender int
	// messageID is that of the first delivery.
	messageID              string
	notBefore              time.Time
	sendConfirmed          bool
	ackTried, ackConfirmed bool
}

// ledger records what clients tried and were told, and judges it.
type ledger struct {
	promises promises

	mu     sync.Mutex
	fates  map[key]*fate
	lastID int
	faults []string
	// frozen says that what clients now hear may be from after the crash.
	frozen bool
	// enough is closed when no more confirmations are wanted before the crash.
	wanted int
	silent map[activity]bool
	enough chan struct{}
}

// activity is what one client of the load does.
type activity struct {
	place place
	acks  bool
}

// bodyOf lets a body be checked by itself. A few are large, since stores treat those differently.
func bodyOf(id int) string {
	repeats := id % 50
	if id%499 == 0 {
		repeats = 20_000
	}
	return strings.Repeat(strconv.Itoa(id)+" ", 1+repeats)
}

func (l *ledger) faultf(format string, args ...any) {
	l.faults = append(l.faults, fmt.Sprintf(format, args...))
}

// beginRound wants some confirmations. With fromEveryone they count only once each client has had one.
func (l *ledger) beginRound(confirmations int, fromEveryone bool) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frozen, l.wanted, l.enough = false, confirmations, make(chan struct{})
	l.silent = map[activity]bool{}
	for _, p := range []place{plain, delayed, consumed, work} {
		if fromEveryone {
			l.silent[activity{p, false}], l.silent[activity{p, true}] = true, true
		}
	}
	return l.enough
}

func (l *ledger) awaitsSomeone() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.silent) > 0
}

func (l *ledger) stall() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fmt.Errorf("%d receipts are missing, and these have had none: %+v", max(0, l.wanted), l.silent)
}

func (l *ledger) freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frozen = true
}

// trySend records a new message before it is written, and returns its id.
func (l *ledger) trySend(sender int, delay time.Duration, to ...place) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	for _, p := range to {
		// Without the monotonic reading, since the gateway goes by the time of day.
		l.fates[key{p, l.lastID}] = &fate{sender: sender, notBefore: time.Now().Round(0).Add(delay)}
	}
	return l.lastID
}

// tryAck records an acknowledgement before it is written, with the sends of its transaction.
func (l *ledger) tryAck(k key, forwardedTo ...place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fates[k].ackTried = true
	for _, p := range forwardedTo {
		if l.fates[key{p, k.id}] == nil {
			l.fates[key{p, k.id}] = &fate{}
		}
	}
}

// confirm records one receipt. ackedIn may be empty.
func (l *ledger) confirm(id int, ackedIn place, sentTo ...place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.frozen {
		return
	}
	if ackedIn != "" {
		l.fates[key{ackedIn, id}].ackConfirmed = true
		delete(l.silent, activity{ackedIn, true})
	}
	for _, p := range sentTo {
		l.fates[key{p, id}].sendConfirmed = true
		delete(l.silent, activity{p, false})
	}
	if len(l.silent) > 0 {
		return
	}
	if l.wanted--; l.wanted == 0 {
		close(l.enough)
	}
}

// reading follows what one consumer gets in one life of the gateway.
type reading struct {
	place place
	seen  map[int]bool
	// lastID is by sender.
	lastID map[int]int
}

func newReading(from place) *reading {
	return &reading{place: from, seen: map[int]bool{}, lastID: map[int]int{}}
}

// delivery is what the ledger needs of a MESSAGE.
type delivery struct {
	body, messageID string
	redelivered     bool
}

// receive judges a delivery, and says whether the client should go on with it.
func (l *ledger) receive(r *reading, d delivery) (key, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, _, _ := strings.Cut(d.body, " ")
	id, _ := strconv.Atoi(first)
	k := key{r.place, id}
	f := l.fates[k]
	switch {
	case l.frozen:
		return k, false
	case f == nil || d.body != bodyOf(id):
		l.faultf("%s gave %.40q, which was never sent", r.place, d.body)
		return k, false
	case f.ackConfirmed && l.promises.acksHold:
		l.faultf("%v came back after its acknowledgement was confirmed", k)
	// A message whose commit failed may come again before the ERROR does.
	case r.seen[id] && l.promises.noRepeats && (r.place != work || !d.redelivered):
		l.faultf("%v came twice", k)
	case time.Now().Before(f.notBefore):
		l.faultf("%v came early", k)
	case f.sender != 0 && f.messageID != "" && f.messageID != d.messageID:
		l.faultf("%v came as %s and again as %s", k, f.messageID, d.messageID)
	case l.keepsOrder(r, k, d):
		if last := r.lastID[f.sender]; id < last {
			l.faultf("%v came after %d", k, last)
		}
		r.lastID[f.sender] = id
	}
	r.seen[id], f.messageID = true, d.messageID
	return k, true
}

func (l *ledger) keepsOrder(r *reading, k key, d delivery) bool {
	f := l.fates[k]
	first := f.messageID == "" && !d.redelivered
	return k.place != delayed && f.sender != 0 && (first || l.promises.returnsInOrder && !r.seen[k.id])
}

// owes reports whether a place must still hold a message that is not among those found.
func (l *ledger) owes(p place, found map[key]bool) bool {
	for k, f := range l.fates {
		if k.place == p && f.sendConfirmed && !f.ackTried && !found[k] {
			return true
		}
		moved := k.place == work && f.sendConfirmed && (!found[k] || found[key{left, k.id}])
		if moved && (p == left || p == right) && !found[key{p, k.id}] {
			return true
		}
	}
	return false
}

// audit takes what a last look found in each place.
func (l *ledger) audit(found map[key]bool) {
	for k, f := range l.fates {
		if f.sendConfirmed && !f.ackTried && !found[k] {
			l.faultf("%v was confirmed and is lost", k)
		}
		if k.place != work {
			continue
		}
		inLeft, inRight := found[key{left, k.id}], found[key{right, k.id}]
		switch {
		case inLeft != inRight:
			l.faultf("the transaction of %v is split: left %t, right %t", k, inLeft, inRight)
		case inLeft && found[k] && l.promises.noRepeats:
			l.faultf("the transaction of %v made its sends and not its acknowledgement", k)
		case !inLeft && !found[k] && f.sendConfirmed:
			l.faultf("the transaction of %v made its acknowledgement and not its sends", k)
		}
	}
}

// confirmed counts the confirmed sends and acknowledgements of a place.
func (l *ledger) confirmed(p place) (sends, acks int) {
	for k, f := range l.fates {
		if k.place == p && f.sendConfirmed {
			sends++
		}
		if k.place == p && f.ackConfirmed {
			acks++
		}
	}
	return sends, acks
}
