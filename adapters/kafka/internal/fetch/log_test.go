package fetch

import (
	"log/slog"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestWhatWasFetchedAheadOfTheTailCanBeReadAgain(t *testing.T) {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"))
	defer cluster.Close()
	connect := func() *kgo.Client {
		client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("t"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(client.Close)
		return client
	}
	client := connect()
	write := func() {
		if err := client.ProduceSync(t.Context(), kgo.StringRecord("v")).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	longPoll := func(r kmsg.Request) bool { return r.(*kmsg.FetchRequest).MaxWaitMillis > 0 }
	polls := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, When: longPoll, Err: kerr.NotLeaderForPartition, Count: -1})
	defer polls.Remove()
	write()
	reader := NewReader(client, connect(), slog.New(slog.DiscardHandler))
	defer reader.Close()
	topics, err := reader.Lookup(t.Context(), "t")
	if err != nil {
		t.Fatal(err)
	}
	measured := make(chan struct{}, 1)
	log := reader.Use(topics[0].Partitions()[0], func() { Signal(measured) })
	<-measured
	write()
	for offset := range int64(2) {
		if chunk, err := log.Read(t.Context(), offset); chunk == nil || chunk.Next != 2 {
			t.Fatalf("offset %d gave %+v and %v, want a chunk up to 2", offset, chunk, err)
		}
	}
}

func TestALaggingBrokerDoesNotEndALogForGood(t *testing.T) {
	reader := NewReader(nil, nil, slog.New(slog.DiscardHandler))
	reader.Close() // so that it asks no one
	old, current := Topic{"t", [16]byte{1}, []int32{0}}, Topic{"t", [16]byte{2}, []int32{0}}
	reader.learn([]Topic{current})
	log := reader.Use(current.Partitions()[0], func() {})
	for _, seen := range []Topic{old, current} {
		if reader.learn([]Topic{seen}); log.Extent().Replaced != (seen.ID == old.ID) {
			t.Errorf("with the topic %x the log has %+v", seen.ID, log.Extent())
		}
	}
}
