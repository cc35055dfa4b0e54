package kafka

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func moveBatch(from *adaptertest.Claim, e semantics.Entry, to semantics.Store) *semantics.Batch {
	return &semantics.Batch{Sends: adaptertest.Sends([]*semantics.Message{e.Message}, to), Acks: from.Acks(e), Atomic: true}
}

func TestFailedCommitIsMadeOnce(t *testing.T) {
	t.Parallel()
	// A transaction that timed out in an outage is reported as fenced.
	for _, failure := range []*kerr.Error{kerr.UnknownServerError, kerr.ProducerFenced} {
		cluster, options := fake(t)
		r := adaptertest.NewRig(t, opener(options))
		from, to, messages := r.Claim("from"), r.Claim("to"), adaptertest.Messages("m", 2, 10)
		r.Send(from.Store, messages...)
		entry := from.Expect(messages...)[1]
		cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Err: failure})
		r.Apply(moveBatch(from, entry, to.Store))
		from.Expect(messages[0])
		r.Reopen()
		r.Claim("from").Expect(messages[0])
		r.Claim("to").Expect(messages[1])
	}
}

func TestCommitWhoseAnswerIsLostIsReadBack(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	from, to, message := r.Claim("from"), r.Claim("to"), adaptertest.Message("m", 10)
	r.Send(from.Store, message)
	entry := from.Expect(message)[0]
	// The first commit is carried out and times out; the client's second try fails.
	commits := []kmsg.Key{kmsg.EndTxn}
	cluster.Fault(kfake.Fault{Keys: commits, Err: kerr.RequestTimedOut})
	cluster.Fault(kfake.Fault{Keys: commits})
	r.Apply(moveBatch(from, entry, to.Store))
	from.Expect()
	to.Expect(message)
}

func TestRejectedTransactionFailsAlone(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	from, good, bad, messages := r.Claim("from"), r.Claim("good"), r.Store("bad"), adaptertest.Messages("m", 3, 10)
	r.Send(from.Store, messages...)
	entries := from.Expect(messages...)
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "jmsgate.queue.bad", Err: kerr.InvalidRecord, Count: -1})
	first, second := r.Start(moveBatch(from, entries[0], good.Store)), r.Start(moveBatch(from, entries[1], bad))
	r.Apply(moveBatch(from, entries[2], good.Store))
	r.Must(<-first)
	if err := <-second; !errors.Is(err, semantics.ErrRefused) {
		t.Errorf("the rejected batch gave %v, want ErrRefused", err)
	}
	good.Expect(messages[0], messages[2])
	r.Reopen()
	r.Claim("from").Expect(messages[1])
}

func TestUnconfirmedSendKeepsItsAcknowledgement(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	options.Timeout = 3 * time.Second
	r := adaptertest.NewRig(t, opener(options))
	from, to, message := r.Claim("from"), r.Store("to"), adaptertest.Message("m", 10)
	r.Send(from.Store, message)
	fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "jmsgate.queue.to", Err: kerr.NotEnoughReplicas, Count: -1})
	batch := moveBatch(from, from.Expect(message)[0], to)
	if batch.Atomic = false; r.Try(batch) == nil {
		t.Fatal("the send was confirmed")
	}
	fault.Remove()
	from.Expect(message)
}

func TestStateShowsWhatBecameOfAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	for _, stalled := range []kmsg.Key{kmsg.Produce, kmsg.EndTxn} {
		cluster, options := fake(t)
		options.Timeout = 2 * time.Second
		r := adaptertest.NewRig(t, opener(options))
		c, message := r.Claim("q"), adaptertest.Message("m", 10)
		fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{stalled}, Err: kerr.RequestTimedOut, Count: -1})
		batch := &semantics.Batch{Sends: adaptertest.Sends([]*semantics.Message{message}, c.Store), Atomic: true}
		if batch.Records = []semantics.Record{{Key: "seen", Value: []byte("m")}}; r.Try(batch) == nil {
			t.Fatal("the batch was confirmed")
		}
		fault.Remove()
		r.Apply(&semantics.Batch{SyncAcks: true})
		noted := len(r.State("seen"))
		r.Reopen()
		if later, stored := len(r.State("seen")), len(r.Claim("q").All()); later != noted || stored != noted {
			t.Errorf("with %s stalled State had %d records, and later %d beside %d messages", stalled.Name(), noted, later, stored)
		}
	}
}

func TestStalledTopicHoldsUpNoOtherSend(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	good, bad, messages := r.Claim("good"), r.Claim("bad"), adaptertest.Messages("m", 3, 10)
	fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "jmsgate.queue.bad", Err: kerr.NotEnoughReplicas, Count: -1})
	stalled := r.Start(&semantics.Batch{Sends: adaptertest.Sends(messages, bad.Store), Sync: true})
	for _, m := range messages {
		r.Send(good.Store, m)
	}
	fault.Remove()
	r.Must(<-stalled)
	good.Expect(messages...)
	bad.Expect(messages...)
}

func TestDeletedQueueIsUsedAgainInTransactions(t *testing.T) {
	t.Parallel()
	_, options := fake(t)
	r, messages := adaptertest.NewRig(t, opener(options)), adaptertest.Messages("m", 2, 10)
	for range 3 {
		c := r.Claim("q")
		var want []*semantics.Message
		for range producerCount {
			r.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages, c.Store), Atomic: true})
			want = append(want, messages...)
		}
		c.Expect(want...)
		r.Must(c.Store.Delete())
	}
}

func TestNativeTopicStartsWhereToldAndOutlivesDelete(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	options.Place = func(semantics.Destination) Placement {
		return Placement{NativeName: "payments", Start: Start{Latest: true}}
	}
	r := adaptertest.NewRig(t, opener(options))
	r.Publish("payments", adaptertest.Message("before", 10))
	c := r.Claim("q")
	c.Expect(r.Publish("payments", adaptertest.Message("after", 10))...)
	r.Must(c.Store.Delete())
	r.Reopen()
	r.Claim("q").Expect()
	if p := cluster.PartitionInfo("payments", 0); p == nil || p.LogStartOffset != 0 || p.HighWatermark != 2 {
		t.Errorf("the topic is %+v, want its two records", p)
	}
}
