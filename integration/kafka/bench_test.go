//go:build integration && linux

package kafka_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

const (
	producers   = 4
	outstanding = 500
	bodySize    = 256
)

func reportRate(b *testing.B, count int) {
	b.ReportMetric(float64(count)/b.Elapsed().Seconds(), "msg/s")
}

// BenchmarkQueue reads as semantics does: one reader for all of a queue's consumers.
func BenchmarkQueue(b *testing.B) {
	r := adaptertest.NewRig(b, opener(options(b, node)))
	c, rounds := r.Claim("q"), b.N/(producers*outstanding)+1
	sends := adaptertest.Sends(adaptertest.Messages("m", outstanding, bodySize), c.Store)
	var sending sync.WaitGroup
	defer sending.Wait() // before the backend closes, should a Read fail
	b.ResetTimer()
	for range producers {
		sending.Go(func() {
			for range rounds {
				must(0, <-r.Start(&semantics.Batch{Sends: sends, Sync: true}))
			}
		})
	}
	total := rounds * producers * outstanding
	for left, page := total, (semantics.Page{More: true}); left > 0; left -= len(page.Entries) {
		if !page.More {
			<-c.Watch.Heard
		}
		page = must(c.Read(page.Next, 256<<10))
		r.Start(&semantics.Batch{Acks: c.Acks(page.Entries...)})
	}
	sending.Wait()
	r.Apply(&semantics.Batch{SyncAcks: true})
	reportRate(b, total)
}

func BenchmarkPlainClient(b *testing.B) {
	topic, rounds := unique(), b.N/(producers*outstanding)+1
	producer := client(b, node, kgo.DefaultProduceTopic(topic))
	must(kadm.NewClient(producer).CreateTopic(b.Context(), 1, 1, nil, topic))
	consumer, messages := client(b, node, kgo.ConsumeTopics(topic)), adaptertest.Messages("m", outstanding, bodySize)
	var sending sync.WaitGroup
	b.ResetTimer()
	for range producers {
		sending.Go(func() {
			for range rounds {
				records := make([]*kgo.Record, outstanding)
				for i, m := range messages {
					records[i] = kgo.SliceRecord(m.Body())
				}
				must(0, producer.ProduceSync(b.Context(), records...).FirstErr())
			}
		})
	}
	total := rounds * producers * outstanding
	for left := total; left > 0; {
		left -= consumer.PollFetches(b.Context()).NumRecords()
	}
	sending.Wait()
	reportRate(b, total)
}

func BenchmarkLoneSend(b *testing.B) {
	r := adaptertest.NewRig(b, opener(options(b, node)))
	c, message := r.Claim("q"), adaptertest.Message("m", bodySize)
	var next semantics.Position
	for b.Loop() {
		r.Send(c.Store, message)
		_, next = c.ReadOn(next)
	}
}

func BenchmarkLoneTransaction(b *testing.B) {
	r := adaptertest.NewRig(b, opener(options(b, node)))
	sends := adaptertest.Sends(slices.Repeat(adaptertest.Messages("m", 1, bodySize), 2), r.Store("q"))
	for b.Loop() {
		r.Apply(&semantics.Batch{Sends: sends, Atomic: true})
	}
}

func BenchmarkTransactionsOfManySessions(b *testing.B) {
	r := adaptertest.NewRig(b, opener(options(b, node)))
	sends := adaptertest.Sends(adaptertest.Messages("m", 2, bodySize), r.Store("q"))
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			must(0, <-r.Start(&semantics.Batch{Sends: sends, Atomic: true}))
		}
	})
}
