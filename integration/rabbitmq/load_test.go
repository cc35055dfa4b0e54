//go:build integration && linux

package rabbitmq_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

// The reader marks, and acknowledges late and out of order, while its connections are
// cut. A hurried cut may come before the queue has redelivered what the last one returned.
func TestCutsUnderLoadCauseNoGapOrRepeat(t *testing.T) {
	const batches, batchSize, heldBack, cutEvery = 60, 200, 500, 1700
	for _, k := range []struct {
		kind    string
		hurried bool
	}{{"classic", true}, {"quorum", false}, {"quorum", true}} {
		t.Run(fmt.Sprintf("%+v", k), func(t *testing.T) {
			v := node.VHost(t)
			newNative(t, v.URL).declare("q", amqp.Table{"x-queue-type": k.kind})
			p := proxy.New(t, v.URL)
			o := options(t, p.URL)
			o.Log = slog.New(slog.DiscardHandler)
			r, sender := adaptertest.NewRig(t, opener(o)), newRig(t, v.URL)
			c, to := r.Claim("q"), sender.Store("q")
			sent := make(chan error, 1)
			var sending sync.WaitGroup
			defer sending.Wait()
			sending.Go(func() {
				var err error
				for i := 0; i < batches && err == nil; i++ {
					err = <-sender.Start(&semantics.Batch{Sends: adaptertest.Sends(adaptertest.Messages(fmt.Sprint(i, "-"), batchSize, 50), to)})
				}
				sent <- err
			})

			random := rand.New(rand.NewPCG(1, 2))
			var held []semantics.Entry
			ids := map[string]bool{}
			for seen, from := 0, semantics.Position(0); seen < batches*batchSize; {
				page, err := c.Read(from, 16<<10)
				must(t, err)
				if from = page.Next; len(page.Entries) == 0 && !page.More {
					next(t, c.Watch.Heard)
				}
				for _, entry := range page.Entries {
					id, want := string(entry.Message.ID()), fmt.Sprint(seen/batchSize, "-", seen%batchSize)
					if id != want {
						t.Fatalf("got %s in the place of %s; repeated: %t", id, want, ids[id])
					}
					ids[id] = true
					if seen++; seen%cutEvery == 0 {
						p.Cut()
						p.Mend()
						if !k.hurried {
							c.Ack(held[0]) // waits for the recovery
						}
					}
				}
				held = append(held, page.Entries...)
				if spare := len(held) - heldBack; spare > 0 {
					random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
					mark := semantics.Mark{Source: c.Source, Handle: held[spare].Handle, Attempts: semantics.Attempts{Deliveries: 1}}
					r.Apply(&semantics.Batch{Acks: c.Acks(held[:spare]...), Marks: []semantics.Mark{mark}})
					held = held[spare:]
				}
			}
			must(t, next(t, sent))
			c.Ack(held...)
			r.Reopen()
			r.Claim("q").Expect()
		})
	}
}
