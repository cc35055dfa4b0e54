package fetch

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The times that ListOffsets takes for the two ends of a log.
const (
	Latest   int64 = -1
	Earliest int64 = -2
)

// Passing reports whether the same request may succeed later.
func Passing(err error) bool {
	refusal, refused := errors.AsType[*kerr.Error](err)
	return !refused || refusal.Retriable || refusal == kerr.ConcurrentTransactions
}

// Offsets finds the first offset at or after a time in epoch milliseconds, or -1.
// Latest is past the records of open transactions too. A partition that is gone,
// or that we may not see, is left out.
func (r *Reader) Offsets(ctx context.Context, at int64, partitions ...Partition) (map[Partition]int64, error) {
	offsets := make(map[Partition]int64, len(partitions))
	if len(partitions) == 0 {
		return offsets, nil
	}
	request, ids := offsetsRequest(at, partitions)
	return offsets, Retry(ctx, Passing, func() error {
		response, err := request.RequestWith(ctx, r.client)
		if err != nil {
			return err
		}
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode == 0 {
					offsets[Partition{t.Topic, ids[t.Topic], p.Partition}] = p.Offset
				} else if !r.unreachable(ctx, t.Topic) {
					return fmt.Errorf("topic %s: %w", t.Topic, kerr.ErrorForCode(p.ErrorCode))
				}
			}
		}
		return nil
	})
}

// unreachable tells a topic that is gone from one whose leader has not yet heard of it.
func (r *Reader) unreachable(ctx context.Context, topic string) bool {
	_, err := r.Lookup(ctx, topic)
	return errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.TopicAuthorizationFailed)
}

func offsetsRequest(at int64, partitions []Partition) (*kmsg.ListOffsetsRequest, map[string][16]byte) {
	ids, byTopic := map[string][16]byte{}, map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, p := range partitions {
		wanted := kmsg.NewListOffsetsRequestTopicPartition()
		wanted.Partition, wanted.Timestamp = p.Number, at
		ids[p.Topic], byTopic[p.Topic] = p.ID, append(byTopic[p.Topic], wanted)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	for topic, wanted := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: wanted})
	}
	return request, ids
}

// Measure asks for the ends of logs, and has each expect all that is before its end.
func (r *Reader) Measure(ctx context.Context, logs ...*Log) (map[Partition]int64, error) {
	var partitions []Partition
	for _, l := range logs {
		if !l.Extent().Replaced {
			partitions = append(partitions, l.Partition)
		}
	}
	ends, err := r.Offsets(ctx, Latest, partitions...)
	for _, l := range logs {
		if end, ok := ends[l.Partition]; ok {
			l.Expect(end)
		}
	}
	return ends, err
}

// Wrote says that a partition has a record before end, which readers should wait for.
func (r *Reader) Wrote(topic string, partition int32, end int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.logs[Partition{topic, r.topics[topic].ID, partition}]; l != nil {
		l.expected = max(l.expected, end)
	}
}
