package kafka

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/semantics"
)

const nativeTopic = "payments"

var queueQ = semantics.Destination{Kind: semantics.Queue, Name: "q"}

// native is a backend whose queue q is a topic that another program writes to as well.
type native struct {
	*adaptertest.Rig
	producer *kgo.Client
	// fetches counts those made on demand, which are all but the tail's.
	fetches atomic.Int64
}

func newNative(t *testing.T) *native {
	cluster, options := fake(t)
	options.Place = func(semantics.Destination) Placement { return Placement{NativeName: nativeTopic} }
	n := &native{Rig: adaptertest.NewRig(t, opener(options))}
	n.Store("q")
	var err error
	n.producer, err = kgo.NewClient(kgo.SeedBrokers(options.Brokers...), kgo.TransactionalID("native"),
		kgo.DefaultProduceTopic(nativeTopic), kgo.ProducerBatchCompression(kgo.NoCompression()))
	n.Must(err)
	t.Cleanup(n.producer.Close)
	id := cluster.TopicInfo(nativeTopic).TopicID
	cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if fetch := request.(*kmsg.FetchRequest); fetch.MaxWaitMillis == 0 && fetch.Topics[0].TopicID == id {
			n.fetches.Add(1)
		}
		return nil, nil, false
	})
	return n
}

// begin leaves a transaction open.
func (n *native) begin(messages ...*semantics.Message) {
	n.Must(n.producer.BeginTransaction())
	var records []*kgo.Record
	for _, m := range messages {
		records = append(records, new(record.Encoder).Public(m))
	}
	n.Must(n.producer.ProduceSync(n.Context(), records...).FirstErr())
}

func (n *native) end(outcome kgo.TransactionEndTry) {
	n.Must(n.producer.EndTransaction(n.Context(), outcome))
}

// expire removes the records before an offset, as retention would.
func (n *native) expire(before int64) {
	var offsets kadm.Offsets
	offsets.AddOffset(nativeTopic, 0, before, -1)
	responses, err := kadm.NewClient(n.producer).DeleteRecords(n.Context(), offsets)
	n.Must(err)
	n.Must(responses.Error())
}

func (n *native) expectStat(want semantics.Stat) {
	n.Helper()
	got, err := n.Store("q").Stat()
	n.Must(err)
	if got.Oldest = 0; got != want {
		n.Fatalf("the store has %+v, want %+v", got, want)
	}
}

// addressed are messages that come back from q just as they went.
func addressed(prefix string, count int) []*semantics.Message {
	messages := adaptertest.Messages(prefix, count, 10)
	for i, m := range messages {
		messages[i] = adaptertest.At(queueQ, m)
	}
	return messages
}

func TestReturnedMessageOutlivesRetentionWithoutAClaim(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	c, messages, attempts := n.Claim("q"), addressed("m", 3), semantics.Attempts{Deliveries: 2}
	n.Send(c.Store, messages...)
	c.Mark(c.Expect(messages...)[1], attempts)
	c.Close()
	n.Reopen()
	n.expire(3)
	n.expectStat(semantics.Stat{Depth: 1})
	if held := n.Claim("q").Expect(messages[1])[0]; held.Attempts != attempts {
		t.Errorf("the attempts are %+v, want %+v", held.Attempts, attempts)
	}
}
