package kafka

import (
	"bytes"
	"log/slog"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/semantics"
)

const topicOfQ = "jmsgate.queue.q"

// repairs is a log that signals the end of each repair.
type repairs chan struct{}

func (r repairs) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("deleted while in use")) {
		fetch.Signal(r)
	}
	return len(line), nil
}

func TestARepairOfALivingTopicLosesNoSend(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	repaired := make(repairs, 1)
	options.Log = slog.New(slog.NewTextHandler(repaired, nil))
	r, messages := adaptertest.NewRig(t, opener(options)), adaptertest.Messages("m", 2, 10)
	q := r.Store("q")
	r.Send(q, messages[0])
	q.(*store).repair()
	<-repaired
	r.Send(q, messages[1])
	if stored := cluster.PartitionInfo(topicOfQ, 0).HighWatermark; stored != 2 {
		t.Errorf("two sends were confirmed, and %d stored", stored)
	}
}

func TestAQueueThatAnotherGatewayDeletedTakesItsFirstSend(t *testing.T) {
	t.Parallel()
	_, options := fake(t)
	r, messages := adaptertest.NewRig(t, opener(options)), adaptertest.Messages("m", 3, 10)
	other := r.Second()
	for range 2 {
		q, want := r.Store("q"), messages[:1:1]
		r.Send(q, want...)
		for range producerCount {
			r.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages[1:], q), Atomic: true})
			want = append(want, messages[1:]...)
		}
		c := other.Claim("q")
		c.Expect(want...)
		r.Must(c.Store.Delete())
	}
}

func TestStatDoesNotBringBackAQueueThatAnotherGatewayDeleted(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	q := r.Store("q")
	r.Must(r.Second().Store("q").Delete())
	stat, err := q.Stat()
	r.Must(err)
	names, err := r.Backend.List()
	if err != nil || stat.Depth != 0 || len(names) > 0 || cluster.TopicInfo(topicOfQ) != nil {
		t.Errorf("the queue has %+v, and the list is %v: %v", stat, names, err)
	}
}

func TestOpenWaitsForABrokerThatHasNotHeardOfTheTopic(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	q := r.Store("q")
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Topic: topicOfQ, Err: kerr.UnknownTopicOrPartition, Count: 3})
	r.Open(queueQ, q).Expect()
}

func TestProducersAskNoMoreForADeletedTopic(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	use := func(q semantics.Store) {
		for range producerCount {
			r.Apply(&semantics.Batch{Sends: adaptertest.Sends(adaptertest.Messages("m", 2, 10), q), Atomic: true})
		}
	}
	q, next := r.Store("q"), r.Store("next")
	use(q)
	r.Must(q.Delete())
	asked := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Observe: true, Count: -1, When: func(request kmsg.Request) bool {
		return slices.ContainsFunc(request.(*kmsg.MetadataRequest).Topics, func(t kmsg.MetadataRequestTopic) bool {
			return t.Topic != nil && *t.Topic == topicOfQ
		})
	}})
	if use(next); asked.Hits() > 0 {
		t.Errorf("the deleted topic was asked for %d times", asked.Hits())
	}
}
