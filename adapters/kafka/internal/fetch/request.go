package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// Kafka sends a first batch that is larger than these whole.
	chunkBytes    = 1 << 20
	responseBytes = 8 << 20
	readCommitted = 1
)

// want is one partition's part of a fetch.
type want struct {
	log      *Log
	offset   int64
	maxBytes int32

	answer *kmsg.FetchResponseTopicPartition
}

var errNoAnswer = errors.New("the broker's answer leaves the partition out")

// ask fetches, and fills in the answers.
func ask(ctx context.Context, broker *kgo.Broker, wait time.Duration, wants []want) error {
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes = int32(wait.Milliseconds()), 1, responseBytes
	request.IsolationLevel, request.SessionEpoch = readCommitted, -1
	topics, asked := map[string]int{}, make(map[Partition]*want, len(wants))
	for i := range wants {
		w := &wants[i]
		at, ok := topics[w.log.Topic]
		if !ok {
			at, topics[w.log.Topic] = len(request.Topics), len(request.Topics)
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: w.log.Topic, TopicID: w.log.ID})
		}
		p := kmsg.NewFetchRequestTopicPartition()
		p.Partition, p.FetchOffset, p.PartitionMaxBytes = w.log.Number, w.offset, w.maxBytes
		request.Topics[at].Partitions = append(request.Topics[at].Partitions, p)
		// From version 13 on the answer has a topic's id, and before that its name.
		asked[Partition{ID: w.log.ID, Number: w.log.Number}], asked[Partition{Topic: w.log.Topic, Number: w.log.Number}] = w, w
	}
	response, err := request.RequestWith(ctx, broker)
	if err != nil {
		return err
	}
	for _, t := range response.Topics {
		for i := range t.Partitions {
			if w := asked[Partition{t.Topic, t.TopicID, t.Partitions[i].Partition}]; w != nil {
				w.answer = &t.Partitions[i]
			}
		}
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

// decode returns nil if the answer has nothing. If the response holds more than
// this answer, the chunk gets its own copy, lest it pin all of that in the cache.
func (w *want) decode(alone bool) (*Chunk, error) {
	if w.answer == nil {
		return nil, errNoAnswer
	}
	if !alone {
		w.answer.RecordBatches = bytes.Clone(w.answer.RecordBatches)
	}
	chunk := &Chunk{From: w.offset, size: chunkOverhead + len(w.answer.RecordBatches), log: w.log}
	options := kgo.ProcessFetchPartitionOpts{Offset: w.offset, IsolationLevel: kgo.ReadCommitted(), Topic: w.log.Topic, Partition: w.log.Number}
	fetched, next := kgo.ProcessFetchPartition(options, w.answer, w.log.reader.decompressor, func(m kgo.FetchBatchMetrics) {
		if m.CompressionType != 0 {
			chunk.size += m.UncompressedBytes
		}
	})
	if next == w.offset || fetched.Err != nil && len(fetched.Records) == 0 {
		return nil, fetched.Err
	}
	chunk.Records, chunk.Next = fetched.Records, next
	chunk.size += recordOverhead * len(chunk.Records)
	return chunk, nil
}

// fetch reads at an offset below the end.
func (l *Log) fetch(ctx context.Context, leader int32, offset int64) (*Chunk, error) {
	r, wants := l.reader, []want{{log: l, offset: offset, maxBytes: chunkBytes}}
	var chunk *Chunk
	err := ask(ctx, r.client.Broker(int(leader)), 0, wants)
	if err == nil {
		chunk, err = wants[0].decode(true)
	}
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return l.expiredFrom(ctx, offset)
	}
	if chunk == nil {
		Signal(r.refreshSoon)
		return nil, cmp.Or(err, errBehind)
	}
	r.mu.Lock()
	r.cache.add(chunk)
	overtook := chunk.Next > l.extent.End
	r.mu.Unlock()
	if overtook { // the tail; a reader must be able to read again what it was given
		l.advance(0, chunk.Next, nil)
	}
	return chunk, nil
}

var errBehind = errors.New("the leader has nothing at that offset yet")

// expiredFrom asks for the start, which an out-of-range answer does not give.
func (l *Log) expiredFrom(ctx context.Context, offset int64) (*Chunk, error) {
	starts, err := l.reader.Offsets(ctx, Earliest, l.Partition)
	if start := starts[l.Partition]; err == nil && start > offset {
		return &Chunk{From: offset, Next: start, Expired: true}, nil
	}
	return nil, errors.Join(err, kerr.OffsetOutOfRange)
}
