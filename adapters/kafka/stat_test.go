package kafka

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/internal/cursor"
	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/semantics"
)

func TestDepthLeavesOutMarkersAndAbortedRecords(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	for i := range 6 {
		n.begin(adaptertest.Messages("m", 2, 300<<10)...)
		n.end(i%2 == 0)
	}
	n.expectStat(semantics.Stat{Depth: 6})
	first := n.fetches.Load()
	n.Backend.(*Backend).reader.Use(n.Store("q").(*store).census.onlyPartition(), func() {}).Forget()
	if n.expectStat(semantics.Stat{Depth: 6}); first == 0 || n.fetches.Load() != first {
		t.Errorf("the first Stat took %d fetches, and the second %d", first, n.fetches.Load()-first)
	}
	n.begin(addressed("open", 2)...)
	n.expectStat(semantics.Stat{Depth: 8, Estimated: true})
	n.end(kgo.TryAbort)
	n.expire(3)
	c := n.Claim("q")
	entries := c.Await(4)
	n.expectStat(semantics.Stat{Depth: 4})
	c.Ack(entries[1])
	n.expectStat(semantics.Stat{Depth: 3})
}

func TestOldestIsTheTimeOfTheFirstWaitingRecord(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	producer, err := kgo.NewClient(kgo.SeedBrokers(n.Backend.(*Backend).Brokers...), kgo.DefaultProduceTopic(nativeTopic))
	n.Must(err)
	defer producer.Close()
	n.begin(addressed("aborted", 1)...)
	n.end(kgo.TryAbort)
	first := time.Now().Add(-time.Hour).UnixMilli()
	for i := range int64(2) {
		n.Must(producer.ProduceSync(t.Context(), &kgo.Record{Timestamp: time.UnixMilli(first + i)}).FirstErr())
	}
	for i, want := range []int64{first, first + 1, 0} {
		if stat, err := n.Store("q").Stat(); err != nil || stat.Oldest != want {
			t.Fatalf("with %d acknowledged the store has %+v, want the time %d: %v", i, stat, want, err)
		}
		if want != 0 {
			c := n.Claim("q")
			c.Ack(c.Await(2 - i)[0])
			c.Close()
			n.Apply(&semantics.Batch{SyncAcks: true})
		}
	}
}

func (n *census) onlyPartition() fetch.Partition {
	return slices.Collect(maps.Keys(n.surveys))[0]
}

func TestDepthRemembersALongGapThatOnlyTheLastClaimKnew(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	c := n.Claim("q")
	n.sendAtOnce(c.Store, addressed("held", 1))
	n.begin(addressed("aborted", 2*cursor.PageSize)...)
	n.end(kgo.TryAbort)
	n.sendAtOnce(c.Store, addressed("last", 1))
	c.Await(2)
	n.expectStat(semantics.Stat{Depth: 2})
	c.Close()
	n.Apply(&semantics.Batch{SyncAcks: true})
	n.expectStat(semantics.Stat{Depth: 2})
}

func TestDepthOfACollectionIsExact(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	feed, err := n.Backend.(*Backend).Collect(semantics.Destination{Kind: semantics.Private, Name: "feed"}, topicNamed(nativeTopic))
	n.Must(err)
	for i := range int64(3) {
		n.begin(addressed("m", 2)...)
		n.end(kgo.TryCommit)
		if stat, err := feed.Stat(); err != nil || stat != (semantics.Stat{Depth: 2*i + 2, Oldest: stat.Oldest}) {
			t.Fatalf("after %d transactions the feed has %+v: %v", i+1, stat, err)
		}
	}
}

func TestDepthIsEstimatedPastTheSurveyLimit(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	n.begin(slices.Repeat(addressed("m", 1), surveyLimit+1)...)
	n.end(kgo.TryCommit)
	n.expectStat(semantics.Stat{Depth: surveyLimit + 2, Estimated: true})
	// The first call has read as far as the first message, which leaves few enough.
	n.expectStat(semantics.Stat{Depth: surveyLimit + 1})
}
