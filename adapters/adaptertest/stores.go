package adaptertest

import (
	"errors"
	"slices"
	"strings"

	"jmsgate/semantics"
)

func queue(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func private(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Private, Name: name}
}

func (r *Rig) expectStores(want ...semantics.Destination) {
	r.Helper()
	got, err := r.Backend.List()
	r.Must(err)
	byName := func(a, b semantics.Destination) int { return strings.Compare(a.String(), b.String()) }
	if !slices.Equal(slices.SortedFunc(slices.Values(got), byName), slices.SortedFunc(slices.Values(want), byName)) {
		r.Fatalf("the stores are %v, want %v", got, want)
	}
}

func declareAndList(r *Rig) {
	r.expectStores()
	first := r.Store("a")
	if r.Store("a") != first {
		r.Error("the same name gave another Store")
	}
	r.Send(r.Declare(private("a")), Message("private", 10))
	r.Claim("a").Expect()
	r.expectStores(queue("a"), private("a"))
	r.Reopen()
	r.expectStores(queue("a"), private("a"))
}

// awkwardNames has names that brokers forbid, shorten or confuse with each other.
// A shared backend may refuse one for a queue, whose name native clients see.
func awkwardNames(r *Rig) {
	long := strings.Repeat("n", semantics.MaxNameLength-1)
	var declared []semantics.Destination
	for _, text := range []string{"a.b", "a_b", "A.b", "a", "a b/c:d", "größe", "..", "amq.x", long + "1", long + "2"} {
		for _, name := range []semantics.Destination{queue(text), private(text)} {
			store, err := r.Backend.Declare(name)
			if err != nil && r.shared && name.Kind == semantics.Queue {
				r.Logf("refused: %v", err)
				continue
			}
			r.Must(err)
			r.Send(store, Message("m", len(declared)))
			declared = append(declared, name)
		}
	}
	r.Reopen()
	r.expectStores(declared...)
	for i, name := range declared {
		r.Open(name, r.Declare(name)).Expect(Message("m", i))
	}
}

func oneClaimAtATime(r *Rig) {
	first := r.Claim("q")
	messages := Messages("m", 3, 10)
	r.Send(first.Store, messages...)
	first.Expect(messages...)
	if _, err := first.Store.Open(NewWatch()); !errors.Is(err, semantics.ErrClaimed) {
		r.Fatalf("a second Open gave %v, want ErrClaimed", err)
	}
	first.Close()
	r.Claim("q").Expect(messages...)
}

func deleteRemovesAStore(r *Rig) {
	messages := []*semantics.Message{Message("small", 10), Message("large", 100<<10)}
	doomed := r.Store("doomed")
	r.Apply(&semantics.Batch{Sends: Sends(messages, doomed, r.Store("kept")), Sync: true})
	r.Must(doomed.Delete())
	r.expectStores(queue("kept"))
	r.Reopen()
	r.expectStores(queue("kept"))
	r.Claim("doomed").Expect()
	r.Claim("kept").Expect(messages...)
}

func deletedStoreDropsLaterBatches(r *Rig) {
	old := r.Claim("q")
	r.Send(old.Store, Message("old", 10))
	entries := old.Await(1)
	old.Close()
	r.Must(old.Store.Delete())

	current, bystander := r.Claim("q"), r.Claim("bystander")
	fresh, late := Message("fresh", 10), Message("late", 20<<10)
	r.Send(current.Store, fresh)
	r.Apply(&semantics.Batch{
		Sends: Sends([]*semantics.Message{late}, old.Store, bystander.Store),
		Acks:  old.Acks(entries...),
		Sync:  true,
	})
	current.Expect(fresh)
	bystander.Expect(late)
	r.Reopen()
	r.Claim("q").Expect(fresh)
}

func depthCountsAllThatWaits(r *Rig) {
	messages := Messages("m", 300, 10)
	r.Send(r.Store("q"), messages...)
	r.expectDepth(r.Store("q"), 300)
	c := r.Claim("q")
	r.expectDepth(c.Store, 300)
	entries := c.Expect(messages...)
	c.Ack(entries[10:20]...)
	c.Mark(entries[0], semantics.Attempts{Deliveries: 1})
	r.expectDepth(c.Store, 290)
	for range 2 {
		c.Close()
		r.expectDepth(c.Store, 290)
		c = r.Claim("q")
		r.expectDepth(c.Store, 290)
		c.Await(290)
	}
}
