package kafka

import (
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestADeposedGatewayRefusesFencedBatchesAndOpensOnceItHasJoinedAgain(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r, messages := adaptertest.NewRig(t, opener(options)), adaptertest.Messages("m", 3, 10)
	b, store := r.Backend.(*Backend), r.Store("q")
	start := func(m *semantics.Message, fenced bool) <-chan error {
		return r.Start(&semantics.Batch{
			Sends: adaptertest.Sends([]*semantics.Message{m}, store), Records: []semantics.Record{{Key: "k", Value: []byte("v")}},
			Atomic: true, Sync: true, Fenced: fenced,
		})
	}
	expectRefusal := func(outcome <-chan error) {
		t.Helper()
		if err := <-outcome; !errors.Is(err, semantics.ErrRefused) || !errors.Is(err, errDeposed) {
			t.Errorf("a fenced batch gave %v", err)
		}
	}
	stall := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "jmsgate.queue.q", Err: kerr.NotEnoughReplicas, Count: -1})
	fenced, plain := start(messages[0], true), start(messages[1], false)
	b.presence.bury(t.Context(), b.presence.self())
	stall.Remove()
	expectRefusal(fenced)
	c := r.Claim("q") // while it joins again
	r.Must(<-plain)
	r.Must(<-start(messages[2], true))
	c.Expect(messages[1], messages[2])

	b.ledger.depose() // as between two identities
	expectRefusal(start(messages[0], true))
}

func TestAnEndThatIsOutOfReachIsPartial(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r, message := adaptertest.NewRig(t, opener(options)), adaptertest.Message("m", 10)
	r.Send(r.Store("q"), message)
	r.Reopen()
	fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "jmsgate.queue.q", Err: kerr.NotLeaderForPartition, Count: -1})
	c := r.Claim("q")
	if page, err := c.Read(0, 1<<20); err != nil || page.More || !page.Partial || len(page.Entries) > 0 {
		t.Errorf("with no leader the page is %+v: %v", page, err)
	}
	fault.Remove()
	c.Await(1)
	if page, err := c.Read(0, 1<<20); err != nil || page.More || page.Partial {
		t.Errorf("with a leader the page is %+v: %v", page, err)
	}
}
