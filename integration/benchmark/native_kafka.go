//go:build linux

package main

import (
	"context"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// nativeLinger gathers a window of records into one batch. A longer one leaves the producer idle.
const nativeLinger = 200 * time.Microsecond

// franzGo gives each producer and consumer a client, and a partition of a new topic or a share of several.
// Its defaults are acks=all and idempotence.
func franzGo(address string) nativeClient {
	return func(ctx context.Context, load *nativeLoad) (func(int, [][]byte) error, func(), error) {
		topics := load.newNames()
		var headers []kgo.RecordHeader
		for name, value := range load.headers {
			headers = append(headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
		}
		clients, err := newKafkaClients(ctx, address, topics, load)
		if err != nil {
			return nil, nil, err
		}
		var consuming sync.WaitGroup
		for _, consumer := range clients[len(load.lanes):] {
			consuming.Go(func() { consumeRecords(ctx, consumer, load) })
		}
		send := func(lane int, bodies [][]byte) error {
			done := func(_ *kgo.Record, err error) {
				load.check(err)
				load.confirmed(lane)
			}
			records := make([]kgo.Record, len(bodies))
			for i, body := range bodies {
				records[i] = kgo.Record{Topic: topics[load.nextQueue(lane)], Partition: int32(lane) % load.partitions(), Headers: headers, Value: body}
				clients[lane].Produce(ctx, &records[i], done)
			}
			return nil
		}
		return send, func() { closeKafkaClients(clients); consuming.Wait() }, nil
	}
}

func (l *nativeLoad) partitions() int32 { return int32(max(len(l.lanes)/l.queues, 1)) }

// newKafkaClients returns the producers, then the consumers.
func newKafkaClients(ctx context.Context, address string, topics []string, load *nativeLoad) (clients []*kgo.Client, err error) {
	pairs, linger := int32(len(load.lanes)), nativeLinger
	if load.paced || load.lanes[0].receipts == 1 { // there is nothing to gather
		linger = 0
	}
	for i := range 2 * pairs {
		options := []kgo.Opt{
			kgo.SeedBrokers(address), kgo.MetadataMinAge(50 * time.Millisecond),
			kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(linger),
			kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(int32(max(1<<20, 2*load.size))),
		}
		if i >= pairs {
			share := map[string]map[int32]kgo.Offset{}
			for _, topic := range load.shareOf(topics, int(i-pairs)) {
				share[topic] = map[int32]kgo.Offset{(i - pairs) % load.partitions(): kgo.NewOffset().AtStart()}
			}
			options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.ConsumePartitions(share))
		}
		client, err := kgo.NewClient(options...)
		if err == nil {
			clients = append(clients, client)
			if i == 0 {
				_, err = kadm.NewClient(client).CreateTopics(ctx, load.partitions(), 1, map[string]*string{"max.message.bytes": new("67108864")}, topics...)
			}
		}
		if err != nil {
			closeKafkaClients(clients)
			return nil, err
		}
	}
	return clients, nil
}

func closeKafkaClients(clients []*kgo.Client) {
	for _, client := range clients {
		client.Close()
	}
}

func consumeRecords(ctx context.Context, client *kgo.Client, load *nativeLoad) {
	for {
		fetches := client.PollFetches(ctx)
		if fetches.IsClientClosed() || ctx.Err() != nil {
			return
		}
		load.check(fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { load.delivered(r.Value) })
	}
}
