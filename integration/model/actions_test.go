package model

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"
)

const (
	ms           = time.Millisecond
	longestDelay = 70_005 * ms
)

func pick[T any](t *rapid.T, what string, from ...T) T {
	if len(from) == 0 {
		t.Skip("no " + what)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, what)]
}

// actions each draw all that they need, and may be skipped, before they change anything.
func (w *world) actions() map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){}
	for name, action := range map[string]struct {
		weight int
		do     func(*rapid.T, *client)
	}{
		"send":        {6, w.sendOne},
		"subscribe":   {3, w.subscribe},
		"answer":      {9, w.answer},
		"begin":       {1, w.begin},
		"conclude":    {2, w.conclude},
		"unsubscribe": {1, w.unsubscribe},
		"wait":        {1, w.wait},
		"interrupt":   {1, w.interrupt},
	} {
		for i := range action.weight {
			actions[fmt.Sprint(i, " ", name)] = func(t *rapid.T) {
				action.do(t, pick(t, "client", w.clients...))
				w.compare(t)
				w.advance(t, step)
			}
		}
	}
	return actions
}

func (c *client) pickTransaction(t *rapid.T) *transaction {
	return pick(t, "transaction", append([]*transaction{nil}, c.transactions...)...)
}

func (w *world) sendOne(t *rapid.T, c *client) {
	m := &message{
		to:         pick(t, "destination", slices.Concat(queues, topics)...),
		priority:   pick(t, "priority", 4, 4, 4, 0, 9),
		size:       pick(t, "size", 0, 1, 2),
		persistent: pick(t, "persistent", true, true, true, false),
	}
	delay := pick(t, "delay", 0, 0, 0, 0, 25*ms, 305*ms, 5005*ms, longestDelay)
	life := pick(t, "life", 0, 0, 0, 0, 42*ms, 402*ms, 8002*ms)
	tx := c.pickTransaction(t)

	w.serial++
	m.body, m.due = fmt.Sprint("m", w.serial), time.Now().Add(delay)
	headers := []string{fmt.Sprint("priority:", m.priority), fmt.Sprint("persistent:", m.persistent), fmt.Sprint("delivery-delay:", delay.Milliseconds())}
	if m.size > 0 {
		headers = append(headers, fmt.Sprint("size:", m.size))
	}
	if life > 0 {
		m.expires = time.Now().Add(life)
		headers = append(headers, fmt.Sprint("expires:", m.expires.UnixMilli()))
	}
	if tx != nil {
		tx.sends, headers = append(tx.sends, m), append(headers, tx.header)
	} else {
		w.send(m)
	}
	t.Logf("%s to %s with %q", m.body, m.to, headers)
	c.Send(m.to, m.body, headers...)
}

func (w *world) answer(t *rapid.T, _ *client) {
	var unacked []delivery
	for _, c := range w.consumers() {
		unacked = append(unacked, c.unacked...)
	}
	chosen := pick(t, "delivery", unacked...)
	c := chosen.consumer
	how, tx := pick(t, "outcome", failed, accepted, failed, accepted, rejected), c.client.pickTransaction(t)

	c.unacked = slices.DeleteFunc(c.unacked, func(d delivery) bool {
		covered := d == chosen || c.mode == "client" && d.number < chosen.number
		if covered && tx != nil {
			tx.answers = append(tx.answers, answer{d, how})
		} else if covered {
			w.settle(d.entry, how)
		}
		return covered
	})
	var headers []string
	if tx != nil {
		headers = append(headers, tx.header)
	}
	t.Logf("%s answers %s with outcome %d and %q", c.ID, chosen.body, how, headers)
	if how == accepted {
		chosen.frame.Ack(headers...)
	} else {
		chosen.frame.Nack(append(headers, fmt.Sprint("requeue:", how == failed))...)
	}
}

func (w *world) begin(_ *rapid.T, c *client) {
	c.transactions = append(c.transactions, &transaction{header: c.Begin()})
}

func (w *world) conclude(t *rapid.T, c *client) {
	tx, ending := pick(t, "transaction", c.transactions...), pick(t, "ending", "commit", "rollback", "abort")
	c.transactions = slices.DeleteFunc(c.transactions, func(other *transaction) bool { return other == tx })
	t.Logf("%s of %s", ending, tx.header)
	switch ending {
	case "commit":
		for _, m := range tx.sends {
			w.send(m)
		}
		for _, a := range tx.answers {
			w.settle(a.entry, a.how)
		}
		c.Do("COMMIT", tx.header)
	case "rollback":
		for _, a := range tx.answers {
			w.settle(a.entry, failed)
		}
		c.Do("ABORT", tx.header, "requeue:true")
	case "abort":
		tx.abort()
		c.Do("ABORT", tx.header)
	}
}

func (tx *transaction) abort() {
	for _, a := range tx.answers {
		if c := a.consumer; c.closed {
			a.held = false
		} else {
			c.unacked = append(c.unacked, a.delivery)
			slices.SortFunc(c.unacked, func(a, b delivery) int { return a.number - b.number })
		}
	}
}

func (w *world) wait(t *rapid.T, _ *client) {
	w.advance(t, pick(t, "time", 100*time.Millisecond, 400*time.Millisecond, 6*time.Second, 40*time.Second))
}

func (w *world) interrupt(t *rapid.T, c *client) {
	if how := pick(t, "how", "lost", "disconnect", "restart"); how == "restart" {
		w.restartWith(t, c)
	} else {
		w.reconnect(t, c, how == "lost")
	}
}

func (w *world) connect(c *client) {
	if c.id == "" {
		c.Client = w.gateway.Connect()
	} else {
		c.Client = w.gateway.Connect("client-id:" + c.id)
	}
}

func (w *world) reconnect(t *rapid.T, c *client, lost bool) {
	if lost {
		c.Drop()
	} else {
		c.Disconnect()
	}
	w.letGo(t, c, lost)
	w.connect(c)
	w.compare(t)
}

// restartWith leaves one client connected. Of two, the one that is closed last
// might or might not get what the other returns.
func (w *world) restartWith(t *rapid.T, last *client) {
	for _, c := range w.clients {
		if c != last {
			w.reconnect(t, c, false)
		}
	}
	w.gateway.Restart()
	w.letGo(t, last, false)
	w.restart()
	for _, c := range w.clients {
		w.connect(c)
	}
}

// letGo applies the end of a connection to the model.
func (w *world) letGo(t *rapid.T, c *client, blame bool) {
	for _, tx := range c.transactions {
		tx.abort()
		for _, a := range tx.answers {
			a.wave = a.entry
		}
	}
	c.transactions = nil
	for _, leaving := range c.consumers {
		for _, d := range leaving.unacked {
			// Competing consumers have no order, and a rival on this connection competes until it closes too.
			if d.wave = leaving; slices.ContainsFunc(c.consumers, leaving.competesWith) {
				d.wave = d.entry
			}
		}
		if blame && len(leaving.unacked) > 0 {
			w.settle(leaving.unacked[0].entry, failed)
		}
	}
	for _, consumer := range slices.Clone(c.consumers) {
		w.close(t, consumer)
	}
}

func (c *consumer) competesWith(other *consumer) bool { return other != c && other.store == c.store }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
