package brokers

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/integration/internal/rig"
)

// kafkaCase is a gateway, not yet started, and the native side of its Kafka.
type kafkaCase struct {
	*rig.Gateway
	t       *testing.T
	address string
	admin   *kadm.Client
}

func onKafka(t *testing.T, address, config string) kafkaCase {
	k := kafkaCase{Gateway: rig.Prepare(t, config, rig.KafkaAt(address)), t: t, address: address}
	k.admin = kadm.NewClient(k.client())
	return k
}

func (k kafkaCase) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(k.address), kgo.MetadataMinAge(50*time.Millisecond))...)
	must(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k kafkaCase) createTopic(name string, partitions int32, settings map[string]*string) {
	_, err := k.admin.CreateTopic(k.t.Context(), partitions, -1, settings, name)
	must(k.t, err)
	eventually(k.t, "the topic has leaders", func() bool {
		ends, err := k.admin.ListEndOffsets(k.t.Context(), name)
		return err == nil && ends.Error() == nil && len(ends[name]) == int(partitions)
	})
}

// write goes through kafka-go, which shares no code with the adapter.
func (k kafkaCase) write(topic string, messages ...kafkago.Message) {
	transport := &kafkago.Transport{}
	defer transport.CloseIdleConnections()
	writer := kafkago.Writer{
		Addr: kafkago.TCP(k.address), Topic: topic, Transport: transport, Balancer: &kafkago.Hash{},
		RequiredAcks: kafkago.RequireAll, BatchTimeout: time.Millisecond, Compression: kafkago.Gzip,
	}
	defer writer.Close()
	must(k.t, writer.WriteMessages(k.t.Context(), messages...))
}

func record(key, value, amount string) kafkago.Message {
	return kafkago.Message{Key: []byte(key), Value: []byte(value), Headers: []kafkago.Header{{Key: "amount", Value: []byte(amount)}}}
}

// committedReader is franz-go, since kafka-go returns aborted records under read_committed.
func (k kafkaCase) committedReader(topic string) (next func() *kgo.Record) {
	client := k.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(100*time.Millisecond))
	return func() *kgo.Record {
		ctx, cancel := context.WithTimeout(k.t.Context(), k.Patience)
		defer cancel()
		fetches := client.PollRecords(ctx, 1)
		must(k.t, fetches.Err())
		return fetches.Records()[0]
	}
}

func TestKafkaRecordsGetSelectorsCountsAndDeadLetters(t *testing.T) {
	t.Parallel()
	k := onKafka(t, rig.KafkaAddress(t), nativeQueue)
	k.createTopic(k.Name("native"), 1, nil)
	k.write(k.Name("native"), record("a", "small", "3"), record("b", "large", "12"), record("c", "poison", "20"))
	k.Start()
	expectJMSOnNativeMessages(k.Gateway)
}

func TestAPartitionedKafkaTopicReachesEachKindOfConsumerInTheOrderOfEachKey(t *testing.T) {
	t.Parallel()
	k := onKafka(t, rig.KafkaAddress(t), nativeQueue)
	k.createTopic(k.Name("native"), 5, nil)
	k.createTopic(k.Name("t"), 5, nil)
	k.Start()
	const count, keys, selector = 600, 7, "selector:amount >= 100"
	k.Subscribe(k.Topic(">"), append(durable, selector+" AND JMSXGroupID LIKE 'k%'")...).Disconnect()
	live := k.Subscribe(k.Topic("t"), selector)
	var records []kafkago.Message
	for i := range count {
		records = append(records, record("k"+strconv.Itoa(i%keys), strconv.Itoa(i), strconv.Itoa(i)))
	}
	expect := func(sub *rig.Subscription, destination string) {
		last := map[string]int{}
		for range count - 100 {
			m := sub.Next()
			n, _ := strconv.Atoi(m.Label())
			key := "k" + strconv.Itoa(n%keys)
			if m.Has("JMSXGroupID:"+key, "destination:"+destination); n < 100 || n <= last[key] {
				t.Fatalf("%s gave %q after %d", destination, m.Label(), last[key])
			}
			last[key] = n
		}
	}
	k.write(k.Name("t"), records...)
	expect(live, k.Topic("t"))
	k.Restart()
	expect(k.Subscribe(k.Topic(">"), append(durable, selector+" AND JMSXGroupID LIKE 'k%'")...), k.Topic("t"))
	k.write(k.Name("native"), records...)
	expect(k.Subscribe(k.Queue("q"), selector), k.Queue("q"))
}

func TestAKafkaConsumerReadsWhatStompSent(t *testing.T) {
	t.Parallel()
	k := onKafka(t, rig.KafkaAddress(t), "")
	k.Start()
	for destination, topic := range map[string]string{k.Topic("t"): k.Name("t"), k.Queue("q"): k.Prefix() + "queue." + k.Name("q")} {
		k.Connect().Send(destination, binaryBody, lengthOf(binaryBody), "JMSXGroupID:g", "region:EU")
		conn, err := kafkago.DialLeader(t.Context(), "tcp", k.address, topic, 0)
		must(t, err)
		defer conn.Close()
		must(t, conn.SetDeadline(time.Now().Add(k.Patience)))
		m, err := conn.ReadMessage(1 << 20)
		must(t, err)
		hasRegion := slices.ContainsFunc(m.Headers, func(h kafkago.Header) bool { return h.Key == "region" && string(h.Value) == "EU" })
		if string(m.Value) != binaryBody || string(m.Key) != "g" || !hasRegion {
			t.Errorf("%s has the value %q, key %q and headers %q", topic, m.Value, m.Key, m.Headers)
		}
	}
}

func TestAKafkaConsumerSeesNothingEarlyAbortedOrOfOurOwn(t *testing.T) {
	t.Parallel()
	k := onKafka(t, rig.KafkaAddress(t), nativeQueue)
	k.createTopic(k.Name("native"), 1, nil)
	k.createTopic(k.Name("t"), 1, nil)
	k.Start()
	for destination, topic := range map[string]string{k.Topic("t"): k.Name("t"), k.Queue("q"): k.Name("native")} {
		sub, next := subscribeLastingly(k.Gateway, destination, individual), k.committedReader(topic)
		sub.Send(destination, "far off", inAnHour)
		aborted, abandoned, committed := sub.Begin(), sub.Begin(), sub.Begin()
		sub.Send(destination, "aborted", aborted)
		sub.Send(destination, "abandoned", abandoned)
		sub.Send(destination, "committed", committed)
		sub.Do("ABORT", aborted)
		sub.Do("COMMIT", committed)
		sub.Take("committed").Nack()
		sub.Take("committed#2").Ack()
		due := time.Now().Add(1500 * time.Millisecond).Truncate(time.Millisecond)
		sub.Send(destination, "delayed", "delivery-time:"+strconv.FormatInt(due.UnixMilli(), 10))
		got := []string{string(next().Value), string(next().Value)}
		if early := time.Until(due); early > 0 {
			t.Errorf("%s gave %q, %v before the delay was over", topic, got, early)
		}
		sub.Take("delayed").Nack("requeue:false")
		k.Restart()
		k.Connect().Mark(destination)
		if got = append(got, string(next().Value)); !slices.Equal(got, []string{"committed", "delayed", rig.Marker}) {
			t.Errorf("%s has %q", topic, got)
		}
	}
}

func TestStompSeesNothingOfAnAbortedKafkaTransaction(t *testing.T) {
	t.Parallel()
	k := onKafka(t, rig.KafkaAddress(t), nativeQueue)
	k.createTopic(k.Name("native"), 1, nil)
	k.createTopic(k.Name("t"), 1, nil)
	k.Start()
	subs := []*rig.Subscription{k.Subscribe(k.Queue("q")), k.Subscribe(k.Topic("t")), k.Subscribe(k.Topic("t"), durable...)}
	producer := k.client(kgo.TransactionalID(k.Name("producer")))
	for _, outcome := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		must(t, producer.BeginTransaction())
		value := []byte(strconv.FormatBool(bool(outcome)))
		must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: k.Name("native"), Value: value}, &kgo.Record{Topic: k.Name("t"), Value: value}).FirstErr())
		must(t, producer.EndTransaction(t.Context(), outcome))
	}
	for _, sub := range subs {
		sub.Take("true")
	}
}
