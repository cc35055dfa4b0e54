package adaptertest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"

	"jmsgate/semantics"
)

func acksInAnyOrder(r *Rig) {
	random := rand.New(rand.NewPCG(1, 2))
	messages := Messages("m", 2500, 50)
	r.Send(r.Store("q"), messages...)
	for len(messages) > 0 {
		c := r.Claim("q")
		entries := c.Expect(messages...)
		var acked []semantics.Entry
		for _, i := range random.Perm(len(entries))[:min(len(entries), 900)] {
			acked, messages[i] = append(acked, entries[i]), nil
		}
		messages = slices.DeleteFunc(messages, func(m *semantics.Message) bool { return m == nil })
		for some := range slices.Chunk(acked, 250) {
			c.Ack(some...)
		}
		c.Expect(messages...)
		r.Reopen()
	}
	r.Claim("q").Expect()
}

func secondAckDoesNothing(r *Rig) {
	messages := Messages("m", 3, 20<<10)
	a, b := r.Claim("a"), r.Claim("b")
	r.Apply(&semantics.Batch{Sends: Sends(messages, a.Store, b.Store), Sync: true})
	entries := a.Expect(messages...)
	a.Ack(entries[1], entries[1], entries[0])
	a.Ack(entries[0], entries[1])
	a.Expect(messages[2])
	b.Expect(messages...)
	body, err := a.Load(entries[1].Handle)
	if !errors.Is(err, semantics.ErrGone) && (err != nil || !bytes.Equal(body, messages[1].Body())) {
		r.Errorf("Load of an acknowledged message gave %d bytes and %v, want its body or ErrGone", len(body), err)
	}
}

func heldMessageOutlastsTheRest(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 4096, 100)
	r.Send(c.Store, messages...)
	entries := c.Expect(messages...)
	c.Ack(slices.Concat(entries[:5], entries[6:])...)
	c.Expect(messages[5])
	r.Reopen()
	c = r.Claim("q")
	later := Message("later", 10)
	r.Send(c.Store, later)
	c.Ack(c.Expect(messages[5], later)[0])
	c.Expect(later)
}

// emptiedStoreStartsClean catches old acknowledgements and marks that land on new messages.
func emptiedStoreStartsClean(r *Rig) {
	for _, prefix := range []string{"first", "second", "third"} {
		c := r.Claim("q")
		messages := Messages(prefix, 200, 2<<10)
		r.Send(c.Store, messages...)
		entries := c.Expect(messages...)
		if entries[0].Attempts.Failures != 0 {
			r.Fatalf("a new message has the attempts %+v", entries[0].Attempts)
		}
		c.Mark(entries[0], semantics.Attempts{Deliveries: 2, Failures: 1})
		c.Ack(entries...)
		r.Reopen()
	}
}

func marksReplaceAttempts(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 3, 10)
	r.Send(c.Store, messages...)
	entries := c.Expect(messages...)
	want := semantics.Attempts{Deliveries: 3, Failures: 2, RetryAt: 1_700_000_060_000}
	c.Mark(entries[1], semantics.Attempts{Deliveries: 9, Failures: 9, RetryAt: 9})
	c.Mark(entries[1], want)
	c.Ack(entries[2])
	c.Mark(entries[2], want)
	check := func(c *Claim) {
		entries := c.Expect(messages[:2]...)
		if entries[0].Attempts != (semantics.Attempts{}) || entries[1].Attempts != want {
			r.Fatalf("the attempts are %+v and %+v, want none and %+v", entries[0].Attempts, entries[1].Attempts, want)
		}
	}
	check(c)
	r.Reopen()
	check(r.Claim("q"))
}

func ackOutlivesItsClaim(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 2, 10)
	r.Send(c.Store, messages...)
	outcome := r.Start(&semantics.Batch{Acks: c.Acks(c.Expect(messages...)[0])})
	c.Close()
	r.Must(await(r, outcome))
	r.Claim("q").Expect(messages[1])
}
