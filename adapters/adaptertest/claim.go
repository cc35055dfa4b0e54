package adaptertest

import (
	"bytes"
	"slices"
	"sync"

	"jmsgate/semantics"
)

// Claim is an open store.
type Claim struct {
	semantics.Source
	Store semantics.Store
	Watch *Watch
	rig   *Rig
}

// Claim declares and opens a queue.
func (r *Rig) Claim(name string) *Claim {
	r.Helper()
	c := &Claim{Store: r.Store(name), Watch: NewWatch(), rig: r}
	var err error
	c.Source, err = c.Store.Open(c.Watch)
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
	c.rig.Apply(&semantics.Batch{Acks: c.Acks(entries...), Sync: true})
}

// Mark sets the attempts of an entry durably.
func (c *Claim) Mark(entry semantics.Entry, attempts semantics.Attempts) {
	c.rig.Helper()
	c.rig.Apply(&semantics.Batch{Marks: []semantics.Mark{{Source: c.Source, Handle: entry.Handle, Attempts: attempts}}, Sync: true})
}

// Expect checks that the store holds exactly these messages, and returns their entries.
func (c *Claim) Expect(want ...*semantics.Message) []semantics.Entry {
	c.rig.Helper()
	entries := c.All()
	c.compare(entries, want)
	stat, err := c.Store.Stat()
	c.rig.Must(err)
	if stat.Depth != int64(len(want)) {
		c.rig.Fatalf("the depth is %d, want %d", stat.Depth, len(want))
	}
	return entries
}

func (c *Claim) compare(got []semantics.Entry, want []*semantics.Message) {
	c.rig.Helper()
	for i, entry := range got[:min(len(got), len(want))] {
		if !bytes.Equal(entry.Message.Head(), want[i].Head()) {
			c.rig.Fatalf("message %d has the head %q, want %q", i, entry.Message.Head(), want[i].Head())
		}
		if !bytes.Equal(c.Body(entry), want[i].Body()) {
			c.rig.Fatalf("message %d (%s) has the wrong body", i, want[i].ID())
		}
	}
	if len(got) != len(want) {
		c.rig.Fatalf("got %d messages, want %d", len(got), len(want))
	}
}

// Watch is a semantics.Watcher that keeps what it hears.
type Watch struct {
	// Heard has a value when Arrived was called since it was last emptied.
	Heard chan struct{}
	// Ended gets the cause that Lost was given.
	Ended chan error

	mu    sync.Mutex
	calls [][]semantics.Entry
}

// NewWatch returns a Watch that has heard nothing.
func NewWatch() *Watch { return &Watch{Heard: make(chan struct{}, 1), Ended: make(chan error, 1)} }

// Arrived implements semantics.Watcher.
func (w *Watch) Arrived(fresh []semantics.Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, slices.Clone(fresh))
	select {
	case w.Heard <- struct{}{}:
	default:
	}
}

// Lost implements semantics.Watcher.
func (w *Watch) Lost(cause error) {
	select {
	case w.Ended <- cause:
	default:
	}
}

// Take returns what each call of Arrived was given since the last Take.
func (w *Watch) Take() [][]semantics.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	calls := w.calls
	w.calls = nil
	return calls
}
