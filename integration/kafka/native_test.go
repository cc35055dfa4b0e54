//go:build integration && linux

package kafka_test

import (
	"fmt"
	"slices"
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

func TestNativeReaderSeesPlainRecords(t *testing.T) {
	t.Parallel()
	r, topic := onNativeTopic(t, 1, nil)
	d := semantics.Draft{ID: []byte("id"), CorrelationID: []byte("order 7"), Priority: 7, BodyKind: semantics.TextBody, Body: []byte("grüße")}
	d.Properties = []semantics.Property{{Name: []byte("JMSXGroupID")}, {Name: []byte("region")}}
	for i := range d.Properties {
		d.Properties[i].Value.Kind, d.Properties[i].Value.Text = selector.Untyped, []byte("EU")
	}
	r.Send(r.Store("q"), d.Message())
	reader := kafkago.NewReader(kafkago.ReaderConfig{Brokers: []string{node.Address}, Topic: topic, MaxWait: 1e8})
	defer reader.Close()
	got, headers := must(reader.ReadMessage(t.Context())), map[string]string{}
	for _, h := range got.Headers {
		headers[h.Key] = string(h.Value)
	}
	if string(got.Value) != "grüße" || string(got.Key) != "EU" || headers["region"] != "EU" || headers["priority"] != "7" || headers["correlation-id"] != "order 7" {
		t.Errorf("got the key %q, the value %q and the headers %q", got.Key, got.Value, headers)
	}
}

func TestNativeWriterFillsManyPartitions(t *testing.T) {
	t.Parallel()
	r, topic := onNativeTopic(t, 6, nil)
	c := r.Claim("q")
	for _, codec := range []kafkago.Compression{kafkago.Gzip, kafkago.Snappy, kafkago.Lz4, kafkago.Zstd} {
		messages := []kafkago.Message{{Key: []byte("tombstone")}}
		for i := range 24 {
			messages = append(messages, kafkago.Message{Key: fmt.Append(nil, i), Value: []byte("v"), Headers: []kafkago.Header{{Key: "n", Value: fmt.Append(nil, i)}}})
		}
		writer := kafkago.Writer{Addr: kafkago.TCP(node.Address), Topic: topic, Compression: codec, Balancer: &kafkago.Hash{}, BatchTimeout: 1e7, RequiredAcks: kafkago.RequireAll, Transport: &kafkago.Transport{}}
		r.Must(writer.WriteMessages(t.Context(), messages...))
		r.Must(writer.Close())
	}
	var acked []semantics.Entry
	var kept []string
	for _, e := range c.Await(100) {
		if e.Message.BodyKind() == semantics.NoBody {
			kept = append(kept, string(e.Message.ID()))
		} else if acked = append(acked, e); string(e.Message.Field("n").Text) != string(e.Message.Field("JMSXGroupID").Text) {
			t.Errorf("the head is %q", e.Message.Head())
		}
	}
	c.Ack(acked...)
	r.Reopen()
	left := r.Claim("q").All()
	if len(kept) != 4 || len(left) != 4 || !slices.Contains(kept, string(left[0].Message.ID())) {
		t.Errorf("%d messages are left, want the tombstones %q", len(left), kept)
	}
}

func TestAbortedRecordsAreNotDelivered(t *testing.T) {
	t.Parallel()
	r, topic := onNativeTopic(t, 1, nil)
	producer := client(t, node, kgo.TransactionalID(unique()), kgo.DefaultProduceTopic(topic))
	for i := range 6 {
		r.Must(producer.BeginTransaction())
		r.Must(producer.ProduceSync(t.Context(), kgo.StringRecord(fmt.Sprint(i))).FirstErr())
		r.Must(producer.EndTransaction(t.Context(), i%3 == 1))
	}
	c := r.Claim("q")
	entries := c.Await(2)
	if len(entries) != 2 || string(c.Body(entries[0]))+string(c.Body(entries[1])) != "14" {
		t.Fatalf("got %d messages, want 1 and 4", len(entries))
	}
	c.Ack(entries...)
	eventually(t, "the queue is empty", func() bool { return must(c.Store.Stat()).Depth == 0 })
}

func TestOneTooLargeForItsTopicIsRefusedAlone(t *testing.T) {
	t.Parallel()
	r, _ := onNativeTopic(t, 1, map[string]*string{"max.message.bytes": new("10000")})
	c, fitting := r.Claim("q"), adaptertest.Messages("m", 50, 9000)
	if c.Store.Accepts(adaptertest.Message("large", 10000)) == nil {
		t.Error("Accepts takes more than the topic does")
	}
	r.Send(c.Store, fitting...)
	c.Expect(fitting...)
}
