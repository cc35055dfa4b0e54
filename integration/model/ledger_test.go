package model

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jmsgate/integration/internal/rig"
)

// ledger checks promises where the gateway has too many choices for a model to follow.
// It knows only who holds each message, and which messages form an ordered strand.
type ledger struct {
	gateway *rig.InMemory
	sender  *rig.Client
	// open are the messages that no one has acknowledged, oldest first.
	open    []*record
	sent    int
	holders []*holder
}

type record struct {
	body, strand string
	holder       *holder
	frame        *rig.Frame
	// answered says that its holder has acknowledged it in a transaction.
	answered bool
}

// holder is a connection with one consumer, and at most one transaction.
type holder struct {
	*rig.Subscription
	name       string
	prefetch   int
	cumulative bool
	closed     bool
	tx         string
	// shunned is a strand that its selector leaves out.
	shunned string
	// held is in the order of delivery.
	held []*record
}

const ledgerPolicy = "max_deliveries: 1000, redelivery_delay: 1s, redelivery_backoff: 1"

// checkLedger plays a tenth as many programs as the model does, since they have fewer actions to choose from.
func checkLedger(t *testing.T, program func(*rapid.T, *ledger)) {
	checks := flag.Lookup("rapid.checks").Value.(flag.Getter)
	all := checks.Get().(int)
	_ = checks.Set(strconv.Itoa(max(all/10, 1))) // a number is always valid
	defer func() { _ = checks.Set(strconv.Itoa(all)) }()
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			g := rig.StartInMemory(t, rig.Policy(ledgerPolicy))
			program(t, &ledger{gateway: g, sender: g.Connect()})
		})
	})
}

func (l *ledger) send(t *rapid.T, strand, to string, headers ...string) {
	for range rapid.IntRange(1, 3).Draw(t, "messages") {
		l.sent++
		r := &record{body: fmt.Sprint(strand, "-", l.sent), strand: strand}
		l.open = append(l.open, r)
		l.sender.Post(to, r.body, headers...)
	}
	l.sender.Sync()
}

func (l *ledger) join(t *rapid.T, from string, headers ...string) *holder {
	if len(l.holders) == 4 {
		t.Skip("enough consumers")
	}
	l.sent++
	h := &holder{name: fmt.Sprint("consumer ", l.sent), prefetch: rapid.IntRange(1, 4).Draw(t, "prefetch"), cumulative: rapid.Bool().Draw(t, "cumulative")}
	mode := map[bool]string{true: "ack:client", false: "ack:client-individual"}[h.cumulative]
	h.Subscription = l.gateway.Subscribe(from, append([]string{mode, fmt.Sprint("prefetch-count:", h.prefetch)}, headers...)...)
	l.holders = append(l.holders, h)
	return h
}

func (h *holder) unanswered() []*record {
	return slices.DeleteFunc(slices.Clone(h.held), func(r *record) bool { return r.answered })
}

func (h *holder) hasCredit() bool { return !h.closed && len(h.unanswered()) < h.prefetch }

// release takes messages from their holder, for good if they are acknowledged.
func (l *ledger) release(records []*record, acknowledged bool) {
	for _, r := range slices.Clone(records) {
		r.holder.held = slices.DeleteFunc(r.holder.held, func(held *record) bool { return held == r })
		r.holder, r.answered = nil, false
		if acknowledged {
			l.open = slices.DeleteFunc(l.open, func(open *record) bool { return open == r })
		}
	}
}

func pickWhere[T any](t *rapid.T, label string, all []T, fits func(T) bool) T {
	all = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !fits(item) })
	if len(all) == 0 {
		t.Skip("no " + label)
	}
	return all[rapid.IntRange(0, len(all)-1).Draw(t, label)]
}

// covered picks a message to answer, which comes last among all that the answer covers.
func (l *ledger) covered(t *rapid.T) (*holder, *rig.Frame, []*record) {
	h := pickWhere(t, "consumer", l.holders, func(h *holder) bool { return len(h.unanswered()) > 0 })
	held := h.unanswered()
	at := rapid.IntRange(0, len(held)-1).Draw(t, "message")
	t.Logf("%s answers %s", h.name, held[at].body)
	if h.cumulative {
		return h, held[at].frame, held[:at+1]
	}
	return h, held[at].frame, held[at : at+1]
}

func (l *ledger) ack(t *rapid.T) {
	_, m, records := l.covered(t)
	m.Ack()
	l.release(records, true)
}

func (l *ledger) nack(t *rapid.T) {
	_, m, records := l.covered(t)
	m.Nack()
	l.release(records, false)
}

func (l *ledger) ackInTransaction(t *rapid.T) {
	h, m, records := l.covered(t)
	if h.tx == "" {
		h.tx = h.Begin()
	}
	m.Ack(h.tx)
	for _, r := range records {
		r.answered = true
	}
}

func (l *ledger) endTransaction(t *rapid.T) {
	h := pickWhere(t, "transaction", l.holders, func(h *holder) bool { return h.tx != "" })
	commit := rapid.Bool().Draw(t, "commit")
	if commit {
		h.Do("COMMIT", h.tx)
	} else {
		h.Do("ABORT", h.tx, "requeue:true")
	}
	h.tx = ""
	l.release(slices.DeleteFunc(slices.Clone(h.held), func(r *record) bool { return !r.answered }), commit)
}

// unsubscribe leaves a transaction open, with its messages.
func (l *ledger) unsubscribe(t *rapid.T) {
	h := pickWhere(t, "consumer", l.holders, func(h *holder) bool { return !h.closed })
	h.Unsubscribe()
	h.closed = true
	l.release(h.unanswered(), false)
}

func (l *ledger) leave(t *rapid.T) {
	h := pickWhere(t, "consumer", l.holders, func(*holder) bool { return true })
	if rapid.Bool().Draw(t, "lost") {
		h.Drop()
	} else {
		h.Disconnect()
	}
	l.forget(h)
}

func (l *ledger) forget(h *holder) {
	h.closed = true
	l.release(h.held, false)
	l.holders = slices.DeleteFunc(l.holders, func(other *holder) bool { return other == h })
}

func (l *ledger) restart(*rapid.T) {
	l.gateway.Restart()
	l.sender = l.gateway.Connect()
	for len(l.holders) > 0 {
		l.forget(l.holders[0])
	}
}

// collect books what has arrived, and has check judge each delivery first.
func (l *ledger) collect(t *rapid.T, check func(to *holder, r *record, earlier []*record)) {
	for _, h := range l.holders {
		for _, m := range h.Arrived() {
			t.Logf("%s got %s", h.name, m.Label())
			at := slices.IndexFunc(l.open, func(r *record) bool { return r.body == m.Body && r.holder == nil })
			if at < 0 || !h.hasCredit() {
				t.Fatalf("%s got %s; it was waiting: %t; there was credit: %t", h.name, m.Label(), at >= 0, h.hasCredit())
			}
			r := l.open[at]
			r.frame = m
			check(h, r, slices.DeleteFunc(slices.Clone(l.open[:at]), func(other *record) bool { return other.strand != r.strand }))
			r.holder, h.held = h, append(h.held, r)
		}
	}
}

// passRetries lets each message that waits for a retry become due.
func passRetries() { time.Sleep(2 * time.Second) }

// actions are those that every program has. An action's weight is its number of names.
func (l *ledger) actions(more map[string]func(*rapid.T)) map[string]func(*rapid.T) {
	for name, action := range map[string]func(*rapid.T){
		"ack": l.ack, "ack 2": l.ack, "nack": l.nack, "nack 2": l.nack, "ack in a transaction": l.ackInTransaction,
		"end a transaction": l.endTransaction, "unsubscribe": l.unsubscribe, "leave": l.leave,
	} {
		more[name] = action
	}
	return more
}

// drain checks that exactly the open messages are left.
func (l *ledger) drain(t *rapid.T, from string, headers ...string) {
	l.restart(t)
	passRetries()
	var got, want []string
	for _, m := range l.gateway.Subscribe(from, headers...).Arrived() {
		got = append(got, m.Body)
	}
	for _, r := range l.open {
		want = append(want, r.body)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("%q are left, want %q", got, want)
	}
}
