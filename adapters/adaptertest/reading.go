package adaptertest

import (
	"bytes"
	"fmt"
	"slices"

	"jmsgate/semantics"
)

func messagesComeBackWhole(r *Rig) {
	messages := []*semantics.Message{elaborate("elaborate"), withOriginal("original", 40<<10)}
	for _, size := range []int{0, 1, 513, 8<<10 - 1, 8 << 10, 128 << 10, 128<<10 + 1, largestBody(r.Store("q"), 3<<20)} {
		messages = append(messages, Message(fmt.Sprint("size", size), size))
	}
	for _, m := range messages {
		r.Must(r.Store("q").Accepts(m))
	}
	check := func() {
		c := r.Claim("q")
		// Load must also give a body that Read gave, as a reader may have dropped it.
		for i, entry := range c.Expect(messages...) {
			body, err := c.Load(entry.Handle)
			r.Must(err)
			if !bytes.Equal(body, messages[i].Body()) {
				r.Errorf("Load gave the wrong body for %s", messages[i].ID())
			}
		}
	}
	r.Send(r.Store("q"), messages...)
	check()
	r.Reopen()
	check()
}

func privateStoresKeepHeads(r *Rig) {
	name := private("delay.1s")
	messages := []*semantics.Message{elaborate("elaborate"), Message("empty", 0), Message("journal", 512<<10)}
	r.Send(r.Declare(name), messages...)
	r.Reopen()
	for i, entry := range r.Open(name, r.Declare(name)).Expect(messages...) {
		if !bytes.Equal(entry.Message.Head(), messages[i].Head()) {
			r.Errorf("message %d has the head %q, want %q", i, entry.Message.Head(), messages[i].Head())
		}
	}
}

func readingTakesNothing(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 200, 300)
	r.Send(c.Store, messages[:100]...)
	first := c.Expect(messages[:100]...)
	r.Send(c.Store, messages[100:]...)
	for i, entry := range c.Expect(messages...)[:100] {
		if entry.Position != first[i].Position {
			r.Fatalf("message %d moved from position %d to %d", i, first[i].Position, entry.Position)
		}
	}
	c.compare(first, messages[:100]) // later calls have not overwritten them
}

func readKeepsToItsBudget(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 600, 2<<10)
	r.Send(c.Store, messages...)
	c.Await(len(messages))
	for _, budget := range []int{1, 50 << 10} {
		var entries []semantics.Entry
		for page := (semantics.Page{More: true}); page.More; {
			page = c.page(page.Next, budget)
			size := 0
			for _, entry := range page.Entries {
				size += len(entry.Message.Body())
			}
			if size > 2*budget+64<<10 {
				r.Fatalf("a Read of %d bytes gave %d", budget, size)
			}
			entries = append(entries, page.Entries...)
		}
		c.compare(entries, messages)
	}
}

func readStartsAnywhere(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 300, 500)
	for some := range slices.Chunk(messages, 70) {
		r.Send(c.Store, some...)
	}
	c.Await(len(messages))
	entries, end := c.ReadOn(0)
	c.compare(entries, messages)
	for _, i := range []int{299, 0, 69, 70, 1, 150} {
		rest, _ := c.ReadOn(entries[i].Position)
		c.compare(rest, messages[i:])
		rest, _ = c.ReadOn(entries[i].Position + 1)
		c.compare(rest, messages[i+1:])
	}
	last := Message("last", 1)
	r.Send(c.Store, last)
	c.Await(len(messages) + 1)
	rest, _ := c.ReadOn(end)
	c.compare(rest, []*semantics.Message{last})
}

func copiesAreIndependent(r *Rig) {
	messages := []*semantics.Message{Message("small", 10), Message("middling", 4<<10), Message("large", 200<<10)}
	a, b := r.Claim("a"), r.Claim("b")
	r.Apply(&semantics.Batch{Sends: Sends(messages, a.Store, b.Store, r.Store("c")), Sync: true})
	a.Ack(a.Expect(messages...)...)
	b.Ack(b.Expect(messages...)[1])
	r.Reopen()
	r.Claim("a").Expect()
	b = r.Claim("b")
	b.Ack(b.Expect(messages[0], messages[2])...)
	r.Claim("c").Expect(messages...)
}

func nonPersistentKeepTheirPlace(r *Rig) {
	messages := []*semantics.Message{
		NonPersistent("n0", 10), Message("p0", 10), NonPersistent("n1", 20<<10), Message("p1", 20<<10), NonPersistent("n2", 10),
	}
	c := r.Claim("q")
	r.Apply(&semantics.Batch{Sends: Sends(messages, c.Store)})
	c.Expect(messages...)
	r.Reopen()
	c = r.Claim("q")
	last := Message("last", 10)
	r.Send(c.Store, last)
	entries, next := c.ReadOn(0)
	for len(entries) == 0 || !bytes.Equal(entries[len(entries)-1].Message.ID(), last.ID()) {
		await(r, c.Watch.Heard)
		var more []semantics.Entry
		more, next = c.ReadOn(next)
		entries = append(entries, more...)
	}
	survivors := slices.DeleteFunc(messages, func(m *semantics.Message) bool {
		return !m.Persistent() && !slices.ContainsFunc(entries, func(e semantics.Entry) bool { return bytes.Equal(e.Message.ID(), m.ID()) })
	})
	c.Expect(append(survivors, last)...)
}

// watcherHearsOfEveryMessage reads as a dispatcher does: only after it was told to.
func watcherHearsOfEveryMessage(r *Rig) {
	c := r.Claim("q")
	seen, next := c.ReadOn(0)
	messages := append(Messages("m", 300, 100), Message("large", 50<<10))
	for round := range slices.Chunk(messages, 50) {
		want := len(seen) + len(round)
		outcome := r.sendInTurn(c.Store, round, 7)
		for len(seen) < want {
			await(r, c.Watch.Heard)
			var more []semantics.Entry
			more, next = c.ReadOn(next)
			seen = append(seen, more...)
		}
		r.Must(await(r, outcome))
	}
	c.compare(seen, messages)
	c.checkFresh(seen, messages)
}

// checkFresh compares what Arrived was given with what Read gave.
func (c *Claim) checkFresh(read []semantics.Entry, messages []*semantics.Message) {
	next := 0 // or -1 after a call that did not say what was added
	for _, fresh := range c.Watch.Take() {
		if len(fresh) == 0 {
			next = -1
			continue
		}
		at := slices.IndexFunc(read, func(e semantics.Entry) bool { return e.Position == fresh[0].Position })
		if at < 0 || at+len(fresh) > len(read) || next >= 0 && at != next {
			c.rig.Fatalf("Arrived was given %d messages from number %d, want them from %d", len(fresh), at, next)
		}
		for i, entry := range fresh {
			if entry.Position != fresh[0].Position+semantics.Position(i) || entry.Position != read[at+i].Position {
				c.rig.Fatalf("Arrived was given position %d out of turn", entry.Position)
			}
		}
		next = at + len(fresh)
		c.compare(fresh, messages[at:next])
	}
}
