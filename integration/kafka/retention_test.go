//go:build integration && linux

package kafka_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/kafka"
	"jmsgate/semantics"
)

func awaitStart(t *testing.T, topic string, offset int64) {
	admin := kadm.NewClient(client(t, node))
	eventually(t, "records are removed", func() bool {
		start, _ := must(admin.ListStartOffsets(t.Context(), topic)).Lookup(topic, 0)
		return start.Offset >= offset
	})
}

func TestHeldMessageOutlivesRetention(t *testing.T) {
	t.Parallel()
	r, topic := onNativeTopic(t, 1, map[string]*string{"retention.ms": new("5000")})
	c, messages := r.Claim("q"), adaptertest.Messages("m", 3, 100)
	r.Send(c.Store, messages...)
	entries, attempts := c.Expect(messages...), semantics.Attempts{Deliveries: 2}
	c.Ack(entries[0], entries[2])
	c.Mark(entries[1], attempts)
	r.Send(c.Store, adaptertest.Messages("unread", 5, 100)...)
	awaitStart(t, topic, 8)
	r.Reopen()
	c = r.Claim("q")
	held := c.Expect(messages[1])[0]
	if lost := r.Backend.(*kafka.Backend).LostRecords(); held.Attempts != attempts || lost != 5 {
		t.Errorf("the attempts are %+v, and %d records are lost; want %+v and 5", held.Attempts, lost, attempts)
	}
	c.Ack(held)
	r.Reopen()
	r.Claim("q").Expect()
}

func TestConsumedQueueGivesItsSpaceBack(t *testing.T) {
	t.Parallel()
	o := options(t, node)
	r := adaptertest.NewRig(t, opener(o))
	c, messages := r.Claim("q"), adaptertest.Messages("m", 50, 1<<20)
	r.Send(c.Store, messages...)
	c.Ack(c.Expect(messages...)...)
	topic, admin := must(kafka.NativeName(o, queue("q"))), kadm.NewClient(client(t, node))
	eventually(t, "one segment is left", func() bool {
		var size int64
		for _, dirs := range must(admin.DescribeAllLogDirs(t.Context(), kadm.TopicsSet{topic: {0: {}}})) {
			size += dirs.Size()
		}
		return size <= 16<<20
	})
}
