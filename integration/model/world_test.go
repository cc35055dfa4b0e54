package model

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"jmsgate/integration/internal/rig"
)

// step is how the clock moves. Delays, waits and lives end well inside a step and
// apart from each other, so that the model need not know how the gateway rounds.
const step = 10 * time.Millisecond

// world is a gateway, its clients, and the model's idea of both.
type world struct {
	reference
	gateway *rig.InMemory
	// clients each keep their client id over all their connections.
	clients []*client
	serial  int
}

type client struct {
	*rig.Client
	id           string
	consumers    []*consumer
	transactions []*transaction
}

type consumer struct {
	*rig.Subscription
	client *client
	store  *store
	// key is that of its subscription, if it has one.
	key            string
	selector, mode string
	prefetch       int
	closed         bool
	delivered      int
	unacked        []delivery
}

type delivery struct {
	*entry
	frame    *rig.Frame
	consumer *consumer
	number   int
}

type transaction struct {
	header  string
	sends   []*message
	answers []answer
}

type answer struct {
	delivery
	how outcome
}

func newWorld(t *rapid.T) *world {
	w := &world{gateway: rig.StartInMemory(t, config), reference: reference{queues: map[string]*store{}, subscriptions: map[string]*store{}}}
	for _, name := range queues {
		w.queues[name] = &store{}
	}
	w.clients = []*client{{id: "alice"}, {}, {}}
	for _, c := range w.clients {
		w.connect(c)
	}
	return w
}

func (w *world) consumers() (all []*consumer) {
	for _, c := range w.clients {
		all = append(all, c.consumers...)
	}
	return all
}

func (c *consumer) hasCredit() bool { return c.mode == "auto" || len(c.unacked) < c.prefetch }

// compare lets the gateway come to rest. Which of several consumers gets a message
// is its choice, so each delivery is replayed on the model, which must allow it;
// and afterwards the model must have nothing left to deliver.
func (w *world) compare(t *rapid.T) {
	w.tick()
	consumers := w.consumers()
	arrived := make([][]*rig.Frame, len(consumers))
	for i, c := range consumers {
		arrived[i] = c.Arrived()
	}
	for progress := true; progress; {
		progress = false
		for i, c := range consumers {
			for len(arrived[i]) > 0 && w.deliver(c, arrived[i][0]) {
				t.Logf("%s of %s got %s", c.ID, arrived[i][0].Headers["destination"], arrived[i][0].Label())
				arrived[i], progress = arrived[i][1:], true
			}
		}
	}
	for i, c := range consumers {
		var expected []string
		for _, e := range c.store.available(c.selector) {
			expected = append(expected, e.nextLabel())
		}
		if len(arrived[i]) > 0 || c.hasCredit() && len(expected) > 0 {
			t.Fatalf("%s (selector %q, credit %t) got %q; the model has %q", c.ID, c.selector, c.hasCredit(), rig.Labels(arrived[i]), expected)
		}
	}
	for _, s := range w.stores() {
		for _, e := range s.entries {
			e.wave = nil
		}
	}
}

// deliver applies a delivery to the model, if the model allows it now.
func (w *world) deliver(c *consumer, f *rig.Frame) bool {
	available := c.store.available(c.selector)
	at := slices.IndexFunc(available, func(e *entry) bool { return e.nextLabel() == f.Label() && e.to == f.Headers["destination"] })
	if at < 0 || !c.hasCredit() {
		return false
	}
	e := available[at]
	if slices.ContainsFunc(available[:at], func(better *entry) bool { return better.mustPrecede(e) }) {
		return false
	}
	e.held = true
	e.deliveries++
	if c.delivered++; c.mode == "auto" {
		w.settle(e, accepted)
	} else {
		c.unacked = append(c.unacked, delivery{e, f, c, c.delivered})
	}
	return true
}

// advance moves the bubble's clock, and compares after each step in which the model expects something.
func (w *world) advance(t *rapid.T, by time.Duration) {
	for end := time.Now().Add(by); time.Now().Before(end); {
		time.Sleep(max(step, (time.Until(w.nextEvent(end)) - 1).Truncate(step)))
		w.compare(t)
	}
}

// nextEvent is the next time that matters to the model, or limit.
func (r *reference) nextEvent(limit time.Time) time.Time {
	times := []time.Time{limit}
	for _, d := range r.delayed {
		times = append(times, d.due)
	}
	for _, s := range r.stores() {
		for _, e := range s.entries {
			if !e.retryAt.IsZero() {
				times = append(times, e.retryAt)
			}
		}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// drain takes everything that is left, also after one more restart, and accounts for it.
func (w *world) drain(t *rapid.T) {
	for range 2 {
		for _, c := range w.clients {
			w.reconnect(t, c, false)
		}
		w.advance(t, longestDelay+time.Second)
		w.consumeEverything(t)
		w.compareDeadLetters(t)
		w.restartWith(t, w.clients[0])
	}
}

func (w *world) consumeEverything(t *rapid.T) {
	for _, name := range queues {
		w.open(w.clients[0], request{from: name, mode: "auto"})
	}
	for _, c := range w.clients[:2] {
		for _, kind := range kinds {
			if s := w.subscriptions[kind.key(c)]; s != nil {
				w.open(c, request{from: s.pattern, kind: kind, selector: s.selector, mode: "auto"})
			}
		}
	}
	w.compare(t)
	for _, s := range w.stores() {
		if len(s.entries) > 0 {
			t.Fatalf("%s is not accounted for", s.entries[0].body)
		}
	}
}

func (w *world) compareDeadLetters(t *rapid.T) {
	var got, want []string
	sub := w.gateway.Subscribe(deadLetters)
	for _, f := range sub.Arrived() {
		got = append(got, f.Label()+" of "+f.Headers["original-destination"])
	}
	sub.Disconnect()
	for _, m := range w.dead {
		want = append(want, m.body+" of "+m.to)
	}
	w.dead = nil
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("the dead letters are %q; the model has %q", got, want)
	}
}
