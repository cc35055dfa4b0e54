package record

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const copyVersion = 1

// Pack puts a whole record, which may be a tombstone, into the value of another.
func Pack(r *kgo.Record) []byte {
	packed := kmsg.Record{TimestampDelta64: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value}
	for _, h := range r.Headers {
		packed.Headers = append(packed.Headers, kmsg.Header{Key: h.Key, Value: h.Value})
	}
	return packed.AppendTo([]byte{copyVersion})
}

// Unpack is the reverse of Pack. The caller sets the topic, partition and offset.
func Unpack(value []byte) (*kgo.Record, error) {
	var packed kmsg.Record
	if len(value) == 0 || value[0] != copyVersion || packed.ReadFrom(value[1:]) != nil {
		return nil, errors.New("the copy of a held message is damaged, or from a later release")
	}
	r := &kgo.Record{Timestamp: time.UnixMilli(packed.TimestampDelta64), Key: packed.Key, Value: packed.Value}
	for _, h := range packed.Headers {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: h.Key, Value: h.Value})
	}
	return r, nil
}
