package kafka

import (
	"strconv"
	"time"

	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

const (
	retentionTime   = "retention.ms"
	retentionBytes  = "retention.bytes"
	cleanupPolicy   = "cleanup.policy"
	maxMessageBytes = "max.message.bytes"
	segmentBytes    = "segment.bytes"
	segmentTime     = "segment.ms"
	tombstoneLife   = "delete.retention.ms"
	leastInSync     = "min.insync.replicas"

	smallSegment = 4 << 20
)

// topicSpec is a topic as the gateway would create it.
type topicSpec struct {
	name       string
	partitions int
	// required are the settings that keep messages safe. Only our own topics have any.
	required map[string]string
	// wished are left to the cluster if it refuses them.
	wished map[string]string
	// trimmed says that it is ours, and that consumed records are deleted from it.
	trimmed bool
	// single says that it must have just one partition.
	single bool
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// sized gives a topic room for the largest message. Space comes back a whole
// segment at a time, but Kafka refuses a batch that is larger than a segment.
func (o Options) sized() map[string]string {
	limit := o.MaxMessageSize + headroom
	return map[string]string{
		maxMessageBytes: strconv.Itoa(limit),
		segmentBytes:    strconv.Itoa(max(limit, 4*smallSegment)),
		segmentTime:     milliseconds(time.Hour),
	}
}

// replicated is wished for every topic. By Kafka's default a lone replica may confirm a send.
func (o Options) replicated() map[string]string {
	if o.ReplicationFactor < 3 {
		return nil
	}
	return map[string]string{leastInSync: strconv.Itoa(o.ReplicationFactor/2 + 1)}
}

func (o Options) specOf(d semantics.Destination) (topicSpec, error) {
	name, err := o.topicOf(d)
	spec := topicSpec{name: name, partitions: o.Partitions, wished: o.sized()}
	if d.Kind == semantics.Topic || o.nativeNameOf(d) != "" {
		spec.wished = map[string]string{maxMessageBytes: spec.wished[maxMessageBytes]}
		return spec, err
	}
	spec.trimmed = true
	spec.required = map[string]string{cleanupPolicy: "delete", retentionTime: "-1", retentionBytes: "-1"}
	if d.Kind == semantics.Private {
		spec.partitions, spec.single = 1, true
	}
	return spec, err
}

// bookkeeping lists the topics that every backend has.
func (o Options) bookkeeping() []topicSpec {
	compacted := func(name string, wished map[string]string) topicSpec {
		return topicSpec{name: name, partitions: 1, single: true, wished: wished, required: map[string]string{cleanupPolicy: "compact"}}
	}
	// Compaction spares the active segment, and a start reads all that it has spared.
	quick := map[string]string{segmentBytes: strconv.Itoa(smallSegment), tombstoneLife: milliseconds(table.TombstoneLife)}
	return []topicSpec{compacted(o.stateTopic(), quick), compacted(o.gatewaysTopic(), quick), compacted(o.heldTopic(), o.sized())}
}
