//go:build integration && linux

package crossing

import (
	"context"
	"errors"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// target is the end of a bridge as the broker's own client sees it, past no gateway and no link.
type target interface {
	// depth is cheap, and so does not slow what it measures.
	depth(testing.TB) int
	// watch consumes until close.
	watch(testing.TB) *ledger
	close(testing.TB)
}

type kafkaTopic struct {
	name   string
	client *kgo.Client
}

func newKafkaTopic(t testing.TB, address, name string) target {
	client, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.MetadataMinAge(50*time.Millisecond))
	must(t, err)
	_, err = kadm.NewClient(client).CreateTopic(t.Context(), 1, 1, nil, name)
	must(t, err)
	return kafkaTopic{name, client}
}

// depth also counts a marker for each transaction.
func (k kafkaTopic) depth(t testing.TB) int {
	ends, err := kadm.NewClient(k.client).ListCommittedOffsets(t.Context(), k.name)
	must(t, err)
	end, _ := ends.Lookup(k.name, 0) // a new topic may have no leader yet
	return max(0, int(end.Offset))
}

func (k kafkaTopic) watch(testing.TB) *ledger {
	l := newLedger()
	k.client.AddConsumeTopics(k.name)
	go func() {
		for fetches := kgo.Fetches(nil); !fetches.IsClientClosed(); {
			fetches = k.client.PollFetches(context.Background())
			fetches.EachRecord(func(r *kgo.Record) { l.record(messageID(r), r.Value) })
		}
	}()
	return l
}

func (k kafkaTopic) close(testing.TB) { k.client.Close() }

func messageID(r *kgo.Record) string {
	for _, h := range r.Headers {
		if h.Key == "message-id" {
			return string(h.Value)
		}
	}
	return ""
}

type quorumQueue struct {
	name       string
	connection *amqp.Connection
	channel    *amqp.Channel
}

func newQuorumQueue(t testing.TB, url, name string) target {
	connection, err := amqp.Dial(url)
	must(t, err)
	channel, err := connection.Channel()
	must(t, err)
	q := quorumQueue{name, connection, channel}
	q.depth(t)
	return q
}

// depth declares the queue.
func (q quorumQueue) depth(t testing.TB) int {
	state, err := q.channel.QueueDeclare(q.name, true, false, false, false, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum})
	must(t, err)
	return state.Messages
}

func (q quorumQueue) watch(t testing.TB) *ledger {
	must(t, q.channel.Qos(quorumPrefetch, 0, false))
	deliveries, err := q.channel.Consume(q.name, "", false, false, false, false, nil)
	must(t, err)
	l := newLedger()
	go func() {
		for d := range deliveries {
			if l.record(d.MessageId, d.Body); d.DeliveryTag%(quorumPrefetch/4) == 0 {
				_ = d.Ack(true) // a lost connection shows as a standstill
			}
		}
	}()
	return l
}

// close purges what was read and not yet acknowledged, so that the queue can be used again.
func (q quorumQueue) close(t testing.TB) {
	must(t, q.channel.Close())
	channel, err := q.connection.Channel()
	must(t, err)
	_, err = channel.QueuePurge(q.name, false)
	must(t, errors.Join(err, q.connection.Close()))
}
