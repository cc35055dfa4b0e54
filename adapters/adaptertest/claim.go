package adaptertest

import (
	"bytes"

	"jmsgate/semantics"
)

// Claim is an open store.
type Claim struct {
	semantics.Source
	Store semantics.Store
	Watch *Watch
	name  semantics.Destination
	rig   *Rig
}

// Claim declares and opens a queue.
func (r *Rig) Claim(name string) *Claim {
	r.Helper()
	return r.Open(queue(name), r.Store(name))
}

// Open opens a store, which has that name.
func (r *Rig) Open(name semantics.Destination, store semantics.Store) *Claim {
	r.Helper()
	c := &Claim{Store: store, Watch: NewWatch(), name: name, rig: r}
	var err error
	c.Source, err = store.Open(c.Watch)
	r.Must(err)
	return c
}

// ReadOn reads until there is nothing more now, and says where to read on.
func (c *Claim) ReadOn(from semantics.Position) (entries []semantics.Entry, next semantics.Position) {
	c.rig.Helper()
	for {
		page := c.page(from, 256<<10)
		entries, from = append(entries, page.Entries...), page.Next
		if !page.More {
			return entries, from
		}
	}
}

// All returns every message that is not acknowledged.
func (c *Claim) All() []semantics.Entry {
	c.rig.Helper()
	entries, _ := c.ReadOn(0)
	return entries
}

// Await is All, but on a shared backend it first waits until there are count
// messages, as a broker hands them over in its own time.
func (c *Claim) Await(count int) []semantics.Entry {
	c.rig.Helper()
	entries, next := c.ReadOn(0)
	for c.rig.shared && len(entries) < count {
		await(c.rig, c.Watch.Heard)
		var more []semantics.Entry
		more, next = c.ReadOn(next)
		entries = append(entries, more...)
	}
	return entries
}

func (c *Claim) page(from semantics.Position, maxBytes int) semantics.Page {
	c.rig.Helper()
	page, err := c.Read(from, maxBytes)
	c.rig.Must(err)
	for _, entry := range page.Entries {
		if entry.Position < from || entry.Position >= 1<<56 {
			c.rig.Fatalf("Read gave position %d where the least allowed is %d", entry.Position, from)
		}
		from = entry.Position + 1
	}
	if page.Next < from {
		c.rig.Fatalf("Read says to go on at %d, which is before %d", page.Next, from)
	}
	return page
}

// Body returns the body of an entry, and loads it if need be.
func (c *Claim) Body(entry semantics.Entry) []byte {
	c.rig.Helper()
	if entry.Message.HasBody() {
		return entry.Message.Body()
	}
	body, err := c.Load(entry.Handle)
	c.rig.Must(err)
	return body
}

// Acks makes the acknowledgements of some entries.
func (c *Claim) Acks(entries ...semantics.Entry) []semantics.Ack {
	acks := make([]semantics.Ack, len(entries))
	for i, entry := range entries {
		acks[i] = semantics.Ack{Source: c.Source, Handle: entry.Handle}
	}
	return acks
}

// Ack acknowledges entries durably.
func (c *Claim) Ack(entries ...semantics.Entry) {
	c.rig.Helper()
	c.rig.Apply(&semantics.Batch{Acks: c.Acks(entries...), SyncAcks: true})
}

// Mark sets the attempts of an entry durably.
func (c *Claim) Mark(entry semantics.Entry, attempts semantics.Attempts) {
	c.rig.Helper()
	c.rig.Apply(&semantics.Batch{Marks: []semantics.Mark{{Source: c.Source, Handle: entry.Handle, Attempts: attempts}}, SyncAcks: true})
}

// Expect checks that the store holds exactly these messages, and returns their entries.
func (c *Claim) Expect(want ...*semantics.Message) []semantics.Entry {
	c.rig.Helper()
	entries := c.Await(len(want))
	c.compare(entries, want)
	c.rig.expectDepth(c.Store, len(want))
	return entries
}

func (r *Rig) expectDepth(store semantics.Store, want int) {
	r.Helper()
	stat, err := store.Stat()
	r.Must(err)
	if stat.Depth != int64(want) && (!stat.Estimated || stat.Depth < int64(want)) {
		r.Fatalf("the store has %+v, want a depth of %d", stat, want)
	}
}

func (c *Claim) compare(got []semantics.Entry, want []*semantics.Message) {
	c.rig.Helper()
	for i, entry := range got[:min(len(got), len(want))] {
		expected := want[i]
		if c.rig.shared && c.name.Kind == semantics.Queue {
			expected = At(c.name, expected)
		}
		c.rig.compareHeads(i, entry.Message, expected)
		if !bytes.Equal(c.Body(entry), expected.Body()) {
			c.rig.Fatalf("message %d (%s) has the wrong body", i, expected.ID())
		}
	}
	if len(got) != len(want) {
		c.rig.Fatalf("got %d messages, want %d", len(got), len(want))
	}
}

// compareHeads lets a shared backend reorder properties, which travel as native headers.
func (r *Rig) compareHeads(i int, got, want *semantics.Message) {
	r.Helper()
	if !bytes.Equal(got.Head(), want.Head()) && (!r.shared || !bytes.Equal(sortedHead(got), sortedHead(want))) {
		r.Fatalf("message %d has the head %q, want %q", i, got.Head(), want.Head())
	}
}
