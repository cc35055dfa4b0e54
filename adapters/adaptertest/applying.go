package adaptertest

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"jmsgate/semantics"
)

func moveInOneBatch(r *Rig) {
	from := r.Claim("from")
	messages := Messages("m", 2, 20<<10)
	r.Send(from.Store, messages...)
	r.Apply(&semantics.Batch{
		Sends:    []semantics.Send{{Message: messages[0], To: []semantics.Store{r.Store("to")}, Moved: true}},
		Acks:     from.Acks(from.Expect(messages...)[0]),
		Records:  []semantics.Record{{Key: "moved", Value: []byte("1")}},
		Atomic:   r.Backend.Traits().Atomic,
		Sync:     true,
		SyncAcks: true,
	})
	r.Reopen()
	r.Claim("from").Expect(messages[1])
	r.Claim("to").Expect(messages[0])
	r.expectState("", map[string][]byte{"moved": []byte("1")})
}

func doneComesOutsideApply(r *Rig) {
	const batches = 300
	stores := []semantics.Store{r.Store("a"), r.Store("b")}
	outcomes := make(chan error, 2*batches)
	var applying sync.Mutex // deadlocks if done is called inside Apply
	for i := range batches {
		batch := &semantics.Batch{Sync: i%7 == 0, SyncAcks: i%11 == 0}
		if i%3 != 0 {
			batch.Sends = Sends(Messages(fmt.Sprint(i, "-"), 1, 10), stores[i%2])
		}
		applying.Lock()
		r.Backend.Apply(batch, func(err error) {
			applying.Lock()
			defer applying.Unlock()
			outcomes <- err
		})
		applying.Unlock()
	}
	for range batches {
		r.Must(await(r, outcomes))
	}
	r.Close()
	if len(outcomes) > 0 {
		r.Fatalf("done was called %d times too often", len(outcomes))
	}
}

func changesKeepTheOrderOfCalls(r *Rig) {
	const last = 50
	c := r.Claim("q")
	message := Message("m", 10)
	r.Send(c.Store, message)
	entry := c.Expect(message)[0]
	var outcomes []<-chan error
	for i := range uint32(last + 1) {
		batch := &semantics.Batch{Marks: []semantics.Mark{{Source: c.Source, Handle: entry.Handle, Attempts: semantics.Attempts{Deliveries: i}}}}
		if i%3 == 1 {
			batch.Records, batch.Atomic = []semantics.Record{{Key: "k", Value: fmt.Append(nil, i)}}, i%2 == 0
		}
		outcomes = append(outcomes, r.Start(batch))
	}
	r.Apply(&semantics.Batch{SyncAcks: true})
	for _, outcome := range outcomes {
		r.Must(await(r, outcome))
	}
	r.Reopen()
	r.expectState("", map[string][]byte{"k": fmt.Append(nil, last-1)})
	if got := r.Claim("q").Expect(message)[0].Attempts; got.Deliveries != last {
		r.Fatalf("the attempts are %+v, want %d deliveries", got, last)
	}
}

func doneMayApply(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 20, 10)
	r.Must(await(r, r.sendInTurn(c.Store, messages, 1)))
	c.Expect(messages...)
}

func batchIsFreeAfterDone(r *Rig) {
	c := r.Claim("q")
	messages := Messages("m", 5, 10)
	batch := &semantics.Batch{Sends: Sends(messages, c.Store), Records: []semantics.Record{{Key: "k", Value: []byte("v")}}}
	r.Apply(batch)
	clear(batch.Sends[0].To)
	clear(batch.Sends)
	clear(batch.Records[0].Value)
	clear(batch.Records)
	c.Expect(messages...)
	r.expectState("", map[string][]byte{"k": []byte("v")})
}

func concurrentSendersKeepTheirOrder(r *Rig) {
	const senders, each = 4, 250
	c := r.Claim("q")
	var outcomes []<-chan error
	for sender := range senders {
		outcomes = append(outcomes, r.sendInTurn(c.Store, Messages(fmt.Sprint(sender, "-"), each, 200), 5+sender))
	}
	var counts [senders]int
	for total, next := 0, semantics.Position(0); total < senders*each; {
		var entries []semantics.Entry
		if entries, next = c.ReadOn(next); len(entries) == 0 {
			await(r, c.Watch.Heard)
		}
		for _, entry := range entries {
			sender := entry.Message.ID()[0] - '0'
			if want := fmt.Sprint(sender, "-", counts[sender]); string(entry.Message.ID()) != want {
				r.Fatalf("got %s, want %s", entry.Message.ID(), want)
			}
			counts[sender]++
		}
		c.Ack(entries...)
		total += len(entries)
	}
	for _, outcome := range outcomes {
		r.Must(await(r, outcome))
	}
	c.Expect()
}

func closeFinishesBatches(r *Rig) {
	store := r.Store("q")
	messages := Messages("m", 100, 1<<10)
	var outcomes []<-chan error
	for one := range slices.Chunk(messages, 1) {
		outcomes = append(outcomes, r.Start(&semantics.Batch{Sends: Sends(one, store)}))
	}
	r.Close()
	for i, outcome := range outcomes {
		select {
		case err := <-outcome:
			r.Must(err)
		default:
			r.Fatalf("Close returned before batch %d was done", i)
		}
	}
	r.Reopen()
	c := r.Claim("q")
	entries := c.Await(len(messages))
	// Batches that were out together may be stored in any order.
	slices.SortFunc(entries, func(a, b semantics.Entry) int { return bytes.Compare(a.Message.ID(), b.Message.ID()) })
	slices.SortFunc(messages, func(a, b *semantics.Message) int { return bytes.Compare(a.ID(), b.ID()) })
	c.compare(entries, messages)
}

func callsAfterCloseFail(r *Rig) {
	backend, c, unclaimed := r.Backend, r.Claim("q"), r.Store("unclaimed")
	message := Message("m", 20<<10)
	r.Send(c.Store, message)
	entry := c.Expect(message)[0]
	r.Close()
	outcome := make(chan error, 1)
	backend.Apply(&semantics.Batch{Acks: c.Acks(entry)}, func(err error) { outcome <- err })
	for call, err := range map[string]error{
		"Apply":   await(r, outcome),
		"Declare": errorOf(backend.Declare(queue("new"))),
		"List":    errorOf(backend.List()),
		"State":   errorOf(backend.State("")),
		"Open":    errorOf(unclaimed.Open(NewWatch())),
		"Stat":    errorOf(c.Store.Stat()),
		"Read":    errorOf(c.Read(0, 1)),
		"Load":    errorOf(c.Load(entry.Handle)),
		"Delete":  c.Store.Delete(),
	} {
		if err == nil {
			r.Errorf("%s succeeded after Close", call)
		}
	}
	c.Close()
	r.Reopen()
	r.Claim("q").Expect(message)
}

func errorOf[T any](_ T, err error) error { return err }
