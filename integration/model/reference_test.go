package model

import (
	"fmt"
	"slices"
	"time"
)

// The reference model keeps plain lists and scans them. It shares no code with the gateway.

const (
	maxFailures = 4
	config      = `destinations:
  - {match: '/queue/>', max_deliveries: 4, redelivery_delay: 105ms, redelivery_backoff: 3, dead_letter: /queue/dead}
  - {match: '/topic/>', max_deliveries: 4, redelivery_delay: 105ms, redelivery_backoff: 3, dead_letter: /queue/dead}`
	deadLetters = "/queue/dead"
)

// retryWaits has the wait after each number of failures.
var retryWaits = [maxFailures]time.Duration{2: 105 * time.Millisecond, 3: 315 * time.Millisecond}

var (
	queues = []string{"/queue/a", "/queue/b"}
	topics = []string{"/topic/x.1", "/topic/x.2"}
	// topicsOf has the patterns that subscribers use.
	topicsOf = map[string][]string{"/topic/x.1": topics[:1], "/topic/x.*": topics}
	// selectors have their meaning. A size of 0 is an absent property.
	selectors = map[string]func(*message) bool{
		"":                             func(*message) bool { return true },
		"size = 1":                     func(m *message) bool { return m.size == 1 },
		"NOT size = 1":                 func(m *message) bool { return m.size > 1 },
		"size IS NULL OR priority > 4": func(m *message) bool { return m.size == 0 || m.priority > 4 },
	}
)

type message struct {
	body, to       string
	priority, size int
	persistent     bool
	due, expires   time.Time
}

func (m *message) expired() bool { return !m.expires.IsZero() && !time.Now().Before(m.expires) }

// store is a queue, or the copies that a subscription has collected.
type store struct {
	entries []*entry
	// The rest describes a subscription.
	pattern, selector string
	durable           bool
	ended             bool
}

// entry is a message in a store.
type entry struct {
	*message
	store                *store
	deliveries, failures int
	held                 bool
	retryAt              time.Time
	// wave is set during the step in which the entry became available, if a waiting
	// consumer could get others first. Only within a wave is there an order then.
	wave any
}

// delayed is a message that waits, with the stores that it was sent to.
type delayed struct {
	*message
	to []*store
}

type reference struct {
	queues        map[string]*store
	subscriptions map[string]*store
	delayed       []delayed
	dead          []*message
}

func (r *reference) stores() (all []*store) {
	for _, stores := range []map[string]*store{r.queues, r.subscriptions} {
		for _, s := range stores {
			all = append(all, s)
		}
	}
	return all
}

func (r *reference) send(m *message) {
	d := delayed{message: m}
	if q := r.queues[m.to]; q != nil {
		d.to = append(d.to, q)
	}
	for _, s := range r.subscriptions {
		if slices.Contains(topicsOf[s.pattern], m.to) && selectors[s.selector](m) {
			d.to = append(d.to, s)
		}
	}
	if m.due.After(time.Now()) {
		r.delayed = append(r.delayed, d)
	} else {
		d.arrive()
	}
}

func (d delayed) arrive() {
	for _, s := range d.to {
		s.entries = append(s.entries, &entry{message: d.message, store: s, wave: "arrival"})
	}
}

// tick applies all that the clock has brought.
func (r *reference) tick() {
	now := time.Now()
	slices.SortStableFunc(r.delayed, func(a, b delayed) int { return a.due.Compare(b.due) })
	for ; len(r.delayed) > 0 && !r.delayed[0].due.After(now); r.delayed = r.delayed[1:] {
		r.delayed[0].arrive()
	}
	for _, s := range r.stores() {
		s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return !e.held && e.expired() })
		for _, e := range s.entries {
			if !e.retryAt.IsZero() && !e.retryAt.After(now) {
				e.retryAt, e.wave = time.Time{}, "retry"
			}
		}
	}
}

func (r *reference) restart() {
	r.delayed = slices.DeleteFunc(r.delayed, func(d delayed) bool { return !d.persistent })
	r.dead = slices.DeleteFunc(r.dead, func(m *message) bool { return !m.persistent })
	for _, s := range r.stores() {
		s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return !e.persistent })
	}
}

func (r *reference) endSubscription(key string) {
	r.subscriptions[key].ended = true
	delete(r.subscriptions, key)
}

type outcome int

const (
	accepted outcome = iota
	failed
	rejected
)

func (r *reference) settle(e *entry, how outcome) {
	e.held = false
	if how != accepted && !e.expired() && !e.store.ended {
		if e.failures++; how == failed && e.failures < maxFailures {
			if wait := retryWaits[e.failures]; wait > 0 {
				e.retryAt = time.Now().Add(wait)
			}
			return
		}
		r.dead = append(r.dead, e.message)
	}
	e.store.entries = slices.DeleteFunc(e.store.entries, func(other *entry) bool { return other == e })
}

// available lists what a selector may be given now, the best first.
func (s *store) available(selector string) (entries []*entry) {
	for _, e := range s.entries {
		if !e.held && e.retryAt.IsZero() && selectors[selector](e.message) {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.priority - a.priority })
	return entries
}

// mustPrecede reports whether e, which ranks better, may not be passed over for other.
func (e *entry) mustPrecede(other *entry) bool {
	return e.wave == nil || e.wave == other.wave && e.priority == other.priority
}

// nextLabel is that of the entry's next delivery.
func (e *entry) nextLabel() string {
	if e.deliveries == 0 {
		return e.body
	}
	return fmt.Sprint(e.body, "#", e.deliveries+1)
}
