package history

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Promises are those of a backend.
type Promises int

const (
	// Atomic is Kafka and the embedded store: nothing is stored twice, and no confirmed acknowledgement is undone.
	Atomic Promises = iota
	// Journalled is RabbitMQ: after a fault a message may repeat, with its id.
	Journalled
)

// Kind is one of the counts.
type Kind string

// What no promise allows.
const (
	Lost              Kind = "lost"
	Duplicated        Kind = "duplicated"
	Unexpected        Kind = "unexpected"
	Reordered         Kind = "reordered"
	Early             Kind = "early"
	Split             Kind = "split transactions"
	AcknowledgedTwice Kind = "acknowledged twice"
)

// Kinds are in the order of a report.
var Kinds = []Kind{Lost, Duplicated, Unexpected, Reordered, Early, Split, AcknowledgedTwice}

// Verdict is what Check found.
type Verdict struct {
	// Broken has the messages of each kind, oldest first. A split transaction has one of its messages there.
	Broken map[Kind][]Message
	// Messages counts the different ones that were delivered, and Transactions those that took effect.
	Messages, Transactions int
	// Redeliveries follow a rollback or the end of a connection.
	Redeliveries int
	// AllowedRepeats are the other repeats that the promises allow, and AllowedTwice the messages whose repeat was acknowledged too.
	AllowedRepeats, AllowedTwice int
	// Slowest is the message whose first delivery came longest after it was due, by LongestWait.
	Slowest     Message
	LongestWait time.Duration

	history  *History
	promises Promises
	lives    map[Message]*life
}

// life is all that happened to one message, in the order of time.
type life struct {
	sends      []attempt
	deliveries []*Delivery
}

type attempt struct {
	*Send
	*Request
}

// Check judges a history whose clients have all ended.
func Check(h *History, promises Promises) *Verdict {
	v := &Verdict{Broken: map[Kind][]Message{}, history: h, promises: promises, lives: livesOf(h)}
	messages := slices.SortedFunc(maps.Keys(v.lives), func(a, b Message) int { return cmp.Compare(a.ID, b.ID) })
	for _, m := range messages {
		v.checkLife(m, v.lives[m])
	}
	v.checkOrder(messages)
	for _, c := range h.Clients {
		for _, r := range c.requests {
			if r.Transaction {
				v.checkTransaction(r)
			}
		}
	}
	return v
}

func livesOf(h *History) map[Message]*life {
	lives := map[Message]*life{}
	of := func(m Message) *life {
		if lives[m] == nil {
			lives[m] = new(life)
		}
		return lives[m]
	}
	for _, c := range h.Clients {
		for _, r := range c.requests {
			for i, s := range r.Sends {
				l := of(s.Message)
				l.sends = append(l.sends, attempt{&r.Sends[i], r})
			}
		}
		for _, d := range c.deliveries {
			l := of(d.Message)
			l.deliveries = append(l.deliveries, d)
		}
	}
	for _, l := range lives {
		slices.SortFunc(l.sends, func(a, b attempt) int { return a.Invoked.Compare(b.Invoked) })
		slices.SortFunc(l.deliveries, func(a, b *Delivery) int { return a.At.Compare(b.At) })
	}
	return lives
}

func (v *Verdict) note(kind Kind, m Message, broken bool) {
	if broken {
		v.Broken[kind] = append(v.Broken[kind], m)
	}
}

func (l *life) sendsThatEnded(outcome Outcome) (count int) {
	for _, s := range l.sends {
		if s.Outcome == outcome {
			count++
		}
	}
	return count
}

func (v *Verdict) arrived(s Send) bool { return len(v.lives[s.Message].deliveries) > 0 }

// tookEffect also knows of a transaction whose receipt was lost, by its sends.
func (v *Verdict) tookEffect(r *Request) bool {
	return r != nil && (r.Outcome == Confirmed || r.Outcome == Unknown && slices.ContainsFunc(r.Sends, v.arrived))
}

// mayBeConsumed says that a delivery's acknowledgement explains why its message never came again.
func (v *Verdict) mayBeConsumed(d *Delivery) bool {
	return v.tookEffect(d.ack) || d.ack != nil && d.ack.Outcome == Unknown && len(d.ack.Sends) == 0
}

func (v *Verdict) checkLife(m Message, l *life) {
	if len(l.deliveries) == 0 {
		v.note(Lost, m, l.sendsThatEnded(Confirmed) > 0)
		return
	}
	if l.sendsThatEnded(Failed) == len(l.sends) || slices.ContainsFunc(l.deliveries, func(d *Delivery) bool { return d.Damaged }) {
		v.note(Unexpected, m, true)
		return
	}
	v.Messages++
	wait := l.deliveries[0].At.Sub(l.sends[0].Due)
	if wait > v.LongestWait {
		v.Slowest, v.LongestWait = m, wait
	}
	v.note(Early, m, wait < 0)
	v.note(Lost, m, !slices.ContainsFunc(l.deliveries, v.mayBeConsumed))
	if len(l.deliveries) > 1 {
		v.checkRepeats(m, l)
	}
}

// checkTransaction leaves an acknowledgement that alone was undone to checkRepeats.
func (v *Verdict) checkTransaction(r *Request) {
	if v.tookEffect(r) {
		v.Transactions++
		missing := slices.IndexFunc(r.Sends, func(s Send) bool { return !v.arrived(s) })
		if missing >= 0 {
			v.note(Split, r.Sends[missing].Message, true)
		}
		return
	}
	for _, d := range r.Acks {
		if all := v.lives[d.Message].deliveries; d == all[len(all)-1] && !slices.ContainsFunc(all, v.mayBeConsumed) {
			v.note(Split, d.Message, true)
			return
		}
	}
}
