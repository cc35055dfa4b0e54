package model

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"jmsgate/integration/internal/rig"
)

// kind is one of the four kinds of topic subscription.
type kind struct {
	name            string
	durable, shared bool
}

var kinds = []kind{{}, {"team", true, true}, {"team", false, true}, {"own", true, false}}

// key identifies a named subscription.
func (k kind) key(c *client) string { return fmt.Sprint(c.id, "/", k.name, "/", k.durable) }

type request struct {
	from           string
	kind           kind
	selector, mode string
	prefetch       int
}

func (w *world) subscribe(t *rapid.T, c *client) {
	r := request{
		from:     pick(t, "source", slices.Concat(queues, sortedKeys(topicsOf), sortedKeys(topicsOf))...),
		selector: pick(t, "selector", append([]string{""}, sortedKeys(selectors)...)...),
		mode:     pick(t, "mode", "client-individual", "client", "auto"),
		prefetch: pick(t, "prefetch", 1, 2, 5),
	}
	if w.queues[r.from] == nil {
		r.kind = pick(t, "kind", kinds...)
	}
	existing := w.subscriptions[r.kind.key(c)]
	if r.kind.durable && !r.kind.shared && (c.id == "" || w.hasConsumer(existing)) {
		t.Skip("the gateway would refuse")
	}
	if existing != nil && (w.inUse(existing) || pick(t, "same as before", true, true, false)) {
		r.from, r.selector = existing.pattern, existing.selector
	}
	t.Logf("%s is %+v", w.open(c, r).ID, r)
}

func (w *world) open(c *client, r request) *consumer {
	headers := []string{"selector:" + r.selector, "ack:" + r.mode, fmt.Sprint("prefetch-count:", r.prefetch)}
	opened := &consumer{client: c, store: w.queues[r.from], selector: r.selector, mode: r.mode, prefetch: r.prefetch}
	if opened.store == nil {
		w.serial++
		opened.key = fmt.Sprint("plain ", w.serial)
		if r.kind.name != "" {
			opened.key = r.kind.key(c)
			headers = append(headers, "subscription-name:"+r.kind.name, fmt.Sprint("durable:", r.kind.durable), fmt.Sprint("shared:", r.kind.shared))
		}
		if old := w.subscriptions[opened.key]; old == nil || old.pattern != r.from || old.selector != r.selector {
			w.subscriptions[opened.key] = &store{pattern: r.from, selector: r.selector, durable: r.kind.durable}
		}
		opened.store = w.subscriptions[opened.key]
	}
	opened.Subscription = c.Subscribe(r.from, headers...)
	c.consumers = append(c.consumers, opened)
	return opened
}

func (w *world) unsubscribe(t *rapid.T, c *client) {
	leaving, deleting := pick(t, "consumer", c.consumers...), pick(t, "delete", false, false, true)
	t.Logf("%s leaves", leaving.ID)
	leaving.Unsubscribe()
	w.close(t, leaving)
	for _, kind := range kinds {
		if deleting && kind.durable && kind.key(c) == leaving.key && !w.inUse(leaving.store) {
			leaving.Unsubscribe("subscription-name:" + kind.name)
			w.endSubscription(leaving.key)
		}
	}
}

// close applies the end of a consumer to the model.
func (w *world) close(t *rapid.T, c *consumer) {
	if late := c.Unread(); len(late) > 0 {
		t.Fatalf("%s got %q as it closed", c.ID, rig.Labels(late))
	}
	for _, d := range c.unacked {
		d.held = false
	}
	c.closed, c.unacked = true, nil
	c.client.consumers = slices.DeleteFunc(c.client.consumers, func(other *consumer) bool { return other == c })
	if c.key != "" && !c.store.durable && !w.hasConsumer(c.store) {
		w.endSubscription(c.key)
	}
}

func (w *world) hasConsumer(s *store) bool {
	return slices.ContainsFunc(w.consumers(), func(c *consumer) bool { return c.store == s })
}

func (w *world) inUse(s *store) bool {
	return w.hasConsumer(s) || slices.ContainsFunc(s.entries, func(e *entry) bool { return e.held })
}
